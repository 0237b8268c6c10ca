"""Who wrote each post, as a number."""

from burstline.arrays import Array
from burstline.hashing import hash_texts
from burstline.posts import Posts


def author_keys(posts: Posts) -> Array:
    """Equal for posts by one author. A post without an author is its own."""
    authors = posts["author"]
    return hash_texts(authors.fill_null("\0" + posts["id"]) if authors.has_nulls() else authors)
