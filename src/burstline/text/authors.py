"""Who wrote each post, as a number."""

from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.posts import Posts


def author_keys(posts: Posts) -> Array:
    """Equal for posts by one author. A post without an author is its own."""
    if "author_key" in posts.columns:  # an archive's posts keep theirs when the author is forgotten
        return posts["author_key"].to_numpy()
    authors = posts["author"]
    return hash_texts(authors.fill_null("\0" + posts["id"]) if authors.has_nulls() else authors)
