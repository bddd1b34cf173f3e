"""The best results that the track published, on its own copies of the test sets."""

PUBLISHED: dict[str, dict[str, float]] = {
    # McCreadie, Buntain and Soboroff, ISCRAM 2019, table 6: the best of 39 runs for each measure.
    "2018": {
        "any_type_f1": 0.5749,
        "any_type_accuracy": 0.4213,
        "multi_type_f1": 0.1595,
        "priority_mse": 0.0602,
    },
    # The same authors, ISCRAM 2020, table 7.
    "2019-B": {"type_f1": 0.2437, "type_f1_actionable": 0.1355},
    # The track's leaderboard.
    "2021-A": {
        "type_f1": 0.2946,
        "type_f1_actionable": 0.2784,
        "type_accuracy": 0.9031,
        "priority_f1": 0.2734,
        "priority_f1_actionable": 0.2864,
        "priority_r": 0.3856,
        "priority_r_actionable": 0.4414,
        "ndcg": 0.5597,
    },
}
