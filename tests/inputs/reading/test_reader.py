import json
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands import write_lines
from tests.inputs.examples import read_content, rejected, seen
from tests.making import START, at, row
from tocsin.errors import BadRecordError, TocsinError
from tocsin.inputs.reading.files import read
from tocsin.inputs.reading.settings import InputSettings
from tocsin.inputs.reading.times import parse_time
from tocsin.records.control import Deletion
from tocsin.records.wire import dumps

TWO_POSTS = [("1786335000000000010", at(0), "NA"), ("1786335000000000011", at(1), "Crue; là, oui")]


@pytest.fixture
def load(tmp_path):
    return partial(read_content, tmp_path)


def table(header="id,created_at,text", separator=",", end="\n", quote='"'):
    rows = [
        f"{id},{time:%Y-%m-%d %H:%M},{{}}".replace(",", separator).format(quote + text + quote)
        for id, time, text in TWO_POSTS
    ]
    return end.join([header.replace(",", separator), *reversed(rows)]) + end


@pytest.mark.parametrize(
    "content",
    [
        table(),
        table(separator=";"),
        table(separator="|"),
        table(separator="\t", quote=""),
        table(separator=", "),
        table(end="\r\n"),
        table(end="\r"),
        table(end="\n\n,,\n"),
        table(end=",,\n"),
        table("Tweet ID,Created At,Tweet Text"),
        table("ID,TIMESTAMP,Message"),
        "\ufeff" + table(),
        "Flood posts, exported in May;;\n;;\n" + table(separator=";"),
        "sep=;\n" + table(separator=";"),
        table() + "id,created_at,text\n",
        table().replace("\n1786335000000000010", "\n'1786335000000000010'"),
        table("id,date,time,text").replace("03 10", "03,10"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(load, content):
    corpus = load(content)
    assert (seen(corpus), corpus.rejections) == (TWO_POSTS, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("named", ["utf-8", "cp1252"])
def test_a_byte_order_mark_settles_the_encoding(load, encoding, named):
    assert seen(load(f"\ufeff{table()}".encode(encoding), encoding=named)) == TWO_POSTS


def test_a_file_in_another_encoding_stops_and_the_option_reads_it(load):
    with pytest.raises(TocsinError, match=r"posts:2 is not valid utf-8.*`encoding`"):
        load(table().encode("cp1252"))
    assert seen(load(table().encode("cp1252"), encoding="cp1252")) == TWO_POSTS


def test_one_damaged_row_of_a_file_in_the_right_encoding_is_only_rejected(load):
    corpus = load(table().encode() + b"3,2024-05-03,cut \xc3\n")
    assert (seen(corpus), list(rejected(corpus))) == (TWO_POSTS, [4])


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("last", ['Water is 12" deep', 'It is 12"', "No quote"])
def test_an_opening_quote_swallows_no_row(load, separator, last):
    texts = ['"Stay indoors says the mayor', "Power is out", last, '"Go" he said']
    lines = [separator.join([str(n), at(n).isoformat(), text]) for n, text in enumerate(texts)]
    corpus = load("\n".join([separator.join(["id", "created_at", "text"]), *lines]))
    assert [post.text for post in corpus.posts] == texts


def test_a_quoted_text_may_span_lines_and_rejections_keep_their_line(load):
    corpus = load(
        'id,created_at,text\n1,2024-05-03,"one\r\n2, three, four"\n2,2024-05-03,a,b\n3,,c\n'
    )
    assert [post.text for post in corpus.posts] == ["one\n2, three, four"]
    assert {line: reason[:7] for line, reason in rejected(corpus).items()} == {
        4: "4 cells",
        5: "no time",
    }


def test_each_bad_line_is_rejected_with_its_reason_and_the_rest_goes_on(load):
    lines = [
        '{"id": "2", "text": "cut off',
        json.dumps(row(1, "kept")),
        "",
        json.dumps({"id": "3", "created_at": "2024-05-03"}),
        json.dumps({**row(4, "x"), "created_at": "yesterday"}),
        json.dumps({**row(5, "x"), "id": None}),
        json.dumps(row(6, "x" * 50_001)),
        json.dumps({**row(7, "x"), "deep": json.loads("[" * 300 + "]" * 300)}),
        "[1, 2]",
    ]
    corpus = load("\n".join(lines))
    assert [post.text for post in corpus.posts] == ["kept"]
    causes = {
        1: "JSON",
        4: "no text",
        5: "yesterday",
        6: "no id",
        7: "50,000",
        8: "JSON",
        9: "object",
    }
    assert rejected(corpus).keys() == causes.keys()
    assert all(cause in rejected(corpus)[line] for line, cause in causes.items())


@pytest.mark.parametrize(
    "value",
    [
        "2024-05-03T10:00:00Z",
        "2024-05-03 12:00:00+02:00",
        "2024-05-03 10:00:00 UTC",
        "2024-05-03 12:00 GMT+2",
        "2024/05/03 10:00",
        "2024.05.03 10:00",
        "20240503100000",
        "Fri May 03 10:00:00 +0000 2024",
        "Fri, 03 May 2024 10:00:00 GMT",
        "3 May 2024 10:00",
        "03-May-24 10:00",
        "May 3, 2024 10:00 AM",
        "May 3, 2024 at 10:00am",
        "2024/5/3 10:00:00 UTC",
        1714730400,
        "1714730400000",
        1714730400000000,
        "45415.4166667",
        datetime(2024, 5, 3, 10, tzinfo=UTC),
    ],
)
def test_times(value):
    assert parse_time(value) == START


@pytest.mark.parametrize(
    "value",
    [
        "yesterday",
        "99/98/2024",
        "10:" + "1" * 30,
        "10:00",
        "May 2024",
        "3 May",
        "2024",
        7,
        True,
        [],
        "2024-13-01",
        "2024/05/03 25:00",
        "May 2024 10:00",
        "1.71473E+12",
        "2024-05-03 10:00 IST",
        "0001-01-01T00:00+05:00",
    ],
)
def test_what_is_not_a_whole_time_is_rejected(value):
    with pytest.raises(BadRecordError):
        parse_time(value)


def test_day_and_month_are_settled_by_the_file_or_by_the_option_and_never_guessed(load):
    ambiguous = "id,created_at,text\n1,03/05/2024 10:00,a\n"
    with pytest.raises(TocsinError, match=r"posts:2: day and month .* `date_order`"):
        load(ambiguous)
    assert load(ambiguous, date_order="dmy").posts[0].created_at == START
    assert load(ambiguous, date_order="mdy").posts[0].created_at.month == 3
    assert load(ambiguous + "2,13/05/2024 10:00,b\n").posts[0].created_at == START
    assert load(ambiguous + "2,05/13/2024 10:00,b\n").posts[0].created_at.month == 3
    assert list(rejected(load(ambiguous + "2,05/13/2024,b\n", date_order="dmy"))) == [3]
    with pytest.raises(TocsinError, match=r"both ways round.*posts:3.*posts:4"):
        load(ambiguous + "2,13/05/2024,b\n3,05/13/2024,c\n")


def test_the_proof_of_the_order_may_come_first_or_long_after(load):
    ambiguous = "".join(f"{n},03/05/2024 10:00,a\n" for n in range(3000))
    for rows in (ambiguous + "x,13/05/2024,b\n", "x,13/05/2024,b\n" + ambiguous):
        posts = load("id,created_at,text\n" + rows).posts
        assert [post.id for post in posts] == [*map(str, range(3000)), "x"]
        assert {post.created_at for post in posts[:-1]} == {START}


@pytest.mark.parametrize(("clock", "hour"), [("12:05 AM", 0), ("12:05 PM", 12), ("1:05:00 PM", 13)])
def test_a_clock_of_twelve_hours(clock, hour):
    assert parse_time(f"5/3/2024 {clock}", "mdy") == START.replace(hour=hour, minute=5)


@given(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)))  # noqa: DTZ001
def test_every_spelling_of_a_time_gives_that_time(time):
    time = time.replace(microsecond=0, tzinfo=UTC)
    spellings = {
        "auto": ["%a %b %d %H:%M:%S +0000 %Y", "%Y/%m/%d %H:%M:%S", "%d %B %Y %I:%M:%S %p"],
        "dmy": ["%d/%m/%Y %H:%M:%S", "%d.%m.%Y, %H:%M:%S", "%H:%M:%S %d-%m-%Y"],
        "mdy": ["%m/%d/%Y %I:%M:%S %p", "%Y-%m-%d %H:%M:%S"],
    }
    for order, forms in spellings.items():
        assert {parse_time(time.strftime(form), order) for form in forms} == {time}
    assert {parse_time(int(time.timestamp()) * 10**n) for n in (0, 3, 6)} == {time}


@pytest.mark.parametrize(
    "content",
    [
        'text,label\nb,x\n\n"a, too",y\n',
        "Labelled in May\nLabel;Text\nx;b\ny;a, too\n",
        "text\nb\na, too\n",
        '{"text": "b"}\n{"text": "a, too"}',
    ],
)
def test_a_file_with_no_ids_or_times_is_taken_in_its_own_order_with_a_notice(load, content, caplog):
    assert [(post.id, post.text) for post in load(content).posts] == [("1", "b"), ("2", "a, too")]
    assert "own order" in caplog.text
    assert "row numbers" in caplog.text


def test_files_with_no_times_follow_one_another(tmp_path):
    files = [write_lines(tmp_path / n, [{"text": n}, {"text": n * 2}]) for n in "ba"]
    assert [post.text for post in read(files, InputSettings()).posts] == ["b", "bb", "a", "aa"]


@pytest.mark.parametrize(("field", "reason"), [("id", "no id"), ("created_at", "no time")])
def test_a_field_that_other_rows_have_is_not_made_up(load, field, reason):
    lacking = {name: value for name, value in row(1, "a").items() if name != field}
    corpus = load("\n".join(map(json.dumps, [lacking, row(2, "b"), lacking])))
    assert [post.id for post in corpus.posts] == ["2"]
    assert [found.startswith(reason) for found in rejected(corpus).values()] == [True, True]


@pytest.mark.parametrize("option", ["id_field", "time_field", "text_field"])
def test_a_misspelt_option_is_an_error_and_nothing_stands_in(load, option):
    with pytest.raises(TocsinError, match=f"`{option}`"):
        load("id,text\n1786335000000000010,a\n", **{option: "nope"})


def test_a_twitter_id_gives_the_time_and_other_columns_are_kept(load):
    (post,) = load('Tweet ID, Tweet Text, Label\n"1786335000000000010","a",flood\n').posts
    assert (post.created_at.date(), post.extra) == (START.date(), {"Label": "flood"})


@pytest.mark.parametrize("written", ["12", " 12 ", "'12", "'12'", '="12"', "12.0"])
def test_an_id_is_the_same_however_a_spreadsheet_wrote_it(load, written):
    assert load(f"id,created_at,text\n{written},2024-05-03,a\n").posts[0].id == "12"


def test_rounded_ids_get_a_message_and_stay_apart(load, caplog):
    corpus = load("id,created_at,text\n1.78634E+18,2024-05-03,a\n1.78634E+18,2024-05-03,b\n")
    assert len({post.key for post in corpus.posts}) == 2
    assert "spreadsheet has rounded" in caplog.text


def test_under_a_rounded_id_only_the_same_text_and_time_is_a_repeat(load):
    days = ["2024-05-03", "2024-05-04", "2024-05-04"]
    corpus = load("id,created_at,text\n" + "".join(f"1.78634E+18,{day},a\n" for day in days))
    first, second, third = (post.key for post in corpus.posts)
    assert first != second == third


@pytest.mark.parametrize("id", [1786335000000000011, 2**64 + 1, 10**30 + 1])
@pytest.mark.parametrize("layout", ["{}", "[{}]"])
def test_an_id_that_json_gives_as_a_number_stays_exact(load, id, layout):
    assert load(layout.format(json.dumps(row(1, "a") | {"id": id}))).posts[0].id == str(id)


def test_a_date_with_one_possible_order_needs_no_option():
    assert parse_time("25/03/2024") == parse_time("03/25/2024") == parse_time("2024-03-25")


def test_a_row_is_not_a_tweet_just_for_its_id_str_and_a_deletion_record_is_read(load):
    post = {"id_str": "1", "date": "2024-05-03", "content": "a", "user": "b"}
    corpus = load(f"{json.dumps(post)}\n{dumps(Deletion(id='1')).decode()}")
    assert (corpus.posts[0].extra, corpus.records[1]) == (
        {"user": "b", "author": "b"},
        Deletion(id="1"),
    )


def test_a_time_nested_past_all_reason_is_only_rejected(load):
    deep = '{"id": 2, "text": "a", "created_at": ' + "[" * 1010 + "]" * 1010 + "}"
    assert list(rejected(load(f"{json.dumps(row(1, 'a'))}\n{deep}"))) == [2]


def test_nested_fields_can_be_named(load):
    line = json.dumps({"key": 7, "body": {"words": "a", "meta": {"at": 1714730400}}})
    corpus = load(line, id_field="key", text_field="body.words", time_field="body.meta.at")
    assert seen(corpus) == [("7", START, "a")]


def test_files_merge_by_time_and_a_deletion_follows_the_row_before_it(tmp_path):
    deletion = {"delete": {"status": {"id_str": "9"}}}
    one = write_lines(tmp_path / "one", [row(5, "a"), row(1, "b"), deletion])
    other = write_lines(tmp_path / "other", [row(2, "c"), row(0, "d")])
    assert [record.id for record in read([one, other], InputSettings()).records] == list("01925")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", "`text_field`"),
        ("id,kind,words\n1,comment,a\n2,comment,b\n", "`text_field`"),
        ("[]", "empty"),
        ('[\n{"id": 1}]', "line 2, no text"),
        ('{"limit": {"track": 1}}', "only notices"),
        ("id,created_at,text\n1,,a\n", "no time"),
    ],
)
def test_a_file_with_no_usable_post_fails_and_says_why(load, content, cause):
    with pytest.raises(TocsinError, match=cause):
        load(content)


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=12)
    | st.from_regex(r"[0-9/.:TZ +-]{1,24}", fullmatch=True),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["status", "id", "text"]), inner)
    ),
    max_leaves=4,
)
NAMES = ["id", "id_str", "text", "created_at", "date", "time", "delete", "retweeted_status", "x"]


@given(st.dictionaries(st.sampled_from(NAMES), VALUES), st.booleans())
def test_no_row_ends_in_a_traceback(changes, on_a_good_row):
    with suppress(TocsinError):
        corpus = read(
            [(row(1, "a") if on_a_good_row else {}) | changes, row(2, "b")], InputSettings()
        )
        assert len(corpus.posts) + len(corpus.rejections) + corpus.notices == corpus.rows >= 2
        assert dumps([corpus.records, corpus.rejections])


@given(
    st.lists(st.sampled_from([b'"', b",", b"\n", b"\r", b"\0", b"\xff", b"1", b"2024-05-03", b"a"]))
)
def test_no_table_ends_in_a_traceback(load, pieces):
    corpus = load(("id,created_at,text\n" + "1,2024-05-03,à\n" * 30).encode() + b"".join(pieces))
    assert corpus.posts[0].text == "à"
    assert dumps([corpus.records, corpus.rejections])


def test_ids_that_pass_for_a_tweets_by_chance_do_not_give_a_file_times():
    ids = ["9f3a5c7e1b2d4f60", "4815162342108000", "c0ffee0123456789"]
    corpus = read([{"id": id, "text": "a post"} for id in ids], InputSettings())
    assert ([post.id for post in corpus.posts], corpus.rejections) == (ids, [])


def test_a_row_without_the_named_text_field_is_told_that_name(load):
    rows = [{"id": "1", "created_at": "2024-05-03", "words": "kept"}, row(2, "not in words")]
    corpus = load("\n".join(map(json.dumps, rows)), text_field="words")
    assert "no text in 'words'" in corpus.rejections[0].reason
