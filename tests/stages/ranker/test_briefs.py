from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from harness.commands import command
from harness.stages import through
from tests.boards import finished_run
from tests.making import at
from tests.stages.ranker.playing import A, call, post, reports, words
from tocsin.stages.ranker.stage import Ranker
from tocsin.store.briefs import sections
from tocsin.store.handover import markdown


def story():
    tolls = enumerate([3, 5, 5, 900])
    return [
        *reports(6),
        post(30, "Evacuation order issued for Millford and Ostlewick", "High"),
        post(40, "Everyone in Millford told to evacuate", "High"),
        call(50, "at 12 Withy Lane"),
        call(51, "at 3 Oak Road"),
        *(post(60 + n, f"{words(n + 20)}: {dead} dead", dead=dead) for n, dead in tolls),
        post(200, "The evacuation order for Ostlewick is lifted", stance="ended"),
        post(205, "Millford evacuation order is still in force", "High"),
        post(210, "The ring road is now under water", id="newest"),
    ]


def test_a_brief_leads_from_each_statement_to_its_post(store):
    store.add(through(Ranker(), posts := story()))
    brief = store.brief(A)
    assert [(line.label, line.post_id) for line in brief.orders + brief.lifted] == [
        ("Evacuation order: Millford", posts[6].id),
        ("Evacuation order lifted: Ostlewick", posts[-3].id),
    ]
    (toll,) = brief.figures
    assert (toll.value, [claim.value for claim in toll.others]) == (5, [900])
    assert [line.label for line in brief.calls] == ["3 Oak Road", "12 Withy Lane"]
    assert brief.latest[0].post_id == "newest"
    cited = {line.post_id for _, own in sections(brief) for _, line in own if line}
    assert cited <= {p.id for p in posts}


def test_a_handled_call_is_not_open(store):
    store.add(through(Ranker(), story()))
    handled, other = store.brief(A).calls
    assert store.brief(A, {handled.duplicate_group}).calls == [other]


@pytest.mark.parametrize(
    "text", ["<img src=x> ![a](http://example.org/a)", "**a** `b`\n\n# c\n- d", "\x1b[2J a | b \\"]
)
def test_a_post_stays_text_in_markdown(store, text):
    extra = {"author": text, "link": "https://example.org/a)(b"}
    store.add(through(Ranker(), [replace(post(0, text, hazard=None, id=text), extra=extra)]))
    written = markdown(store.brief(A))
    blocks = MarkdownIt().parse(written)
    inline = [token for block in blocks for token in block.children or ()]
    kinds = [token.type for token in inline if token.type != "text" and token.nesting >= 0]
    assert kinds == ["strong_open", "link_open"] * (len(kinds) // 2)
    assert len(kinds) <= 4
    assert sum(block.type == "heading_open" for block in blocks) == 2
    assert "\x1b" not in written


def test_the_command_prints_a_handover(tmp_path):
    folder = finished_run(tmp_path / "run", through(Ranker(), story()))
    printed = command("brief", folder).stdout
    assert "## 1. Flood, Millford, United Kingdom: 5 dead" in printed
    assert "**Disagrees: 900 dead**" in printed
    assert "holds no event" in command("brief", folder, "--event", "x", fails=True).stderr


def test_a_lone_toll_shows_the_earlier_one_that_several_posts_give(store):
    tolls = [post(n, f"{words(n)}: {d} dead", dead=d) for n, d in enumerate([3, 3, 5])]
    store.add(through(Ranker(), tolls))
    (toll,) = store.brief(A).figures
    assert (toll.value, [claim.value for claim in toll.others]) == (5, [3])


def test_a_comparison_or_one_persons_story_does_not_disagree_with_a_toll(store):
    tolls = [post(60 + n, f"{words(n + 20)}: 3 dead", dead=3) for n in range(4)]
    comparison = post(70, "All eyes on Millford, while Chile has 9,000 dead", dead=9000)
    story = post(71, "Our baker is among the dead", dead=1)
    store.add(through(Ranker(), [*reports(9), *tolls, comparison, story]))
    assert [(toll.value, toll.others) for toll in store.brief(A).figures] == [(3, [])]


@pytest.mark.parametrize(
    ("minutes", "as_of"), [((45, 600), 600), ((600, 45), 45), ((45, 10**6), 45)]
)
def test_the_last_hour_ends_at_the_briefs_time_though_the_clock_lags(store, minutes, as_of):
    last = [post(time, words(20 + n), clock=at(40)) for n, time in enumerate(minutes)]
    store.add(through(Ranker(), [*reports(3), *last]))
    brief = store.brief(A)
    times = [line.created_at for line in brief.latest]
    assert brief.as_of == max(times) == at(as_of)
    assert min(times) >= at(as_of - 60)


def test_a_denial_takes_back_only_an_order_in_force_until_it_is_given_again(store):
    texts = [
        "Boil water notice for Millford and Sarrow",
        "Millford is NOT under a boil water notice",
        "There is no boil water notice for Sarrow",
        "There is no curfew in Ostlewick",
        "Sarrow residents: a boil water notice has been issued for Sarrow",
    ]
    posts = [post(30 + n, text, "Medium" if n % 4 else "High") for n, text in enumerate(texts)]
    store.add(through(Ranker(), [*reports(6), *posts]))
    brief = store.brief(A)
    assert [line.label for line in brief.orders] == ["Boil-water notice: Sarrow"]
    assert [line.label for line in brief.lifted] == ["Boil-water notice denied: Millford"]
