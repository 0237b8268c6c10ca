"""Starting first story detection."""

from burstline.detectors.driver import Driver
from burstline.detectors.first_story.method import FirstStory


class FirstStoryDriver(Driver):
    def detector(self) -> FirstStory:
        return FirstStory(self.settings)
