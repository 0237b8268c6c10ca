"""Who wrote each post, as a number."""

from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.posts import FEW, Posts


def author_keys(posts: Posts) -> Array:
    """Equal for posts by one author. A post without an author is its own."""
    if "author_key" in posts.columns:  # an archive's posts keep theirs when the author is forgotten
        return posts["author_key"].to_numpy()
    authors = posts["author"]
    if not authors.has_nulls():
        return hash_texts(authors)
    if len(posts) > FEW:
        return hash_texts(authors.fill_null("\0" + posts["id"]))
    pairs = zip(authors.to_list(), posts["id"].to_list(), strict=True)
    return hash_texts(["\0" + post_id if author is None else author for author, post_id in pairs])
