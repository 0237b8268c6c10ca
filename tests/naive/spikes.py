"""The page-view spike test, read literally."""

import math
import statistics


def spikes(hours, new_page_views):
    """`hours` maps an hour's number to its views by title. Gives the z of each (hour, title) that spikes."""

    def level(hour, title):
        views = hours[hour]
        return math.log(views.get(title, min(views.values())) / sum(views.values()))

    found = {}
    for hour in hours:
        window = [earlier for earlier in sorted(hours) if hour - 48 <= earlier < hour]
        if len(window) < 24:
            continue
        for title, views in hours[hour].items():
            levels = [level(earlier, title) for earlier in window]
            z = (level(hour, title) - statistics.fmean(levels)) / max(statistics.stdev(levels), 0.01)
            if any(title in hours[earlier] for earlier in window[-24:]):
                spiking = z > 3.5
            else:
                spiking = new_page_views == 0 or (z > 3.5 and views >= new_page_views)
            if spiking:
                found[hour, title] = z
    return found
