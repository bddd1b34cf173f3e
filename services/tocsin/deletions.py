"""Which posts a deletion takes away."""

from tocsin.records import Post, RankedPost

_OTHER_NAMES = ("reshare_of", "local_id", "reshare_of_local_id")


def deleted_with(post: Post | RankedPost) -> list[str]:
    """The ids whose deletion removes this post. Its own comes first.

    A reshare holds its original's text, Mastodon deletes by a server's own id, and a Bluesky post
    goes with its account.
    """
    others = map(post.extra.get, _OTHER_NAMES)
    ids = [post.id, *(other for other in others if other and isinstance(other, str))]
    if post.id.startswith("at://"):
        ids.append(post.id.rsplit("/", 2)[0])
    return ids
