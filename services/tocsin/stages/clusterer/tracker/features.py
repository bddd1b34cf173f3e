"""The names of what each scorer is given. Stored weights are tied to these names.

Evidence comes first: more of it can never lower the odds. The rest is the setting.
"""

from collections import namedtuple

Join = namedtuple(
    "Join",
    """centroid nearest nearest_odds votes words word_votes owned_word core_word names few_strangers
    weak_rival_centroid weak_rival_words recent_in_hours recent_in_posts
    near country not_far not_abroad hazard no_other_hazard not_idle
    crowding post_news post_length size cohesion ownership signature burst sureness news lifetime
    interval share stream_interval company post_hazard post_placed hazardous placed focus""",
)
Merge = namedtuple(
    "Merge",
    """centroids mean_cosine words names small_odds large_odds small_recent large_recent
    near not_far not_abroad hazard no_other_hazard owned_word core_word weak_rival
    small_size large_size small_cohesion large_cohesion small_ownership large_ownership
    small_signature large_signature small_sureness large_sureness news small_later large_later
    small_age small_share large_share stream_interval company
    small_hazardous large_hazardous small_focus large_focus""",
)
Confirm = namedtuple(
    "Confirm",
    """wordings news sureness ownership signature burst share density hazardous located
    size cohesion likeness length interval company""",
)
FEATURES = {
    "join": Join._fields,
    "merge": Merge._fields,
    "confirm": Confirm._fields,
    "hindsight": Merge._fields,
}
JOIN, MERGE, CONFIRM, HINDSIGHT = range(len(FEATURES))
EVIDENCE = (21, 16, 10, 16)
"""How many of each scorer's features are evidence."""
MOST_FEATURES = max(map(len, FEATURES.values()))
