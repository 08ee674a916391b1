"""The columns that `evaluate` gets from a file: usual names, labels, gaps and weights."""

import pickle
from argparse import ArgumentParser

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import refimpl
from twinmetrics.files import blocks, classes, pace, predictions
from twinmetrics.files.parts import read_part
from twinmetrics.files.plan import Plan


def load_files(*words):
    parser = ArgumentParser()
    predictions.add_arguments(parser)
    return predictions.load(parser.parse_args(list(map(str, words))))


@pytest.fixture
def load(backend, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 16)

    def write_and_load(text, flags=""):
        path = tmp_path / "t.csv"
        path.write_text(text.replace(" ", "\n"), encoding="utf-8")
        return load_files(path, "--backend", backend.__name__, *flags.split())

    return write_and_load


def plain(column):
    return [column[row] for row in range(len(column))]


@pytest.mark.parametrize(
    ("labels", "flags", "positive", "negative"),
    [
        ("1 0 1", "", "1", "0"),
        ("1.0 0.0 1", "", "1.0", "0.0"),
        ("1.000e+00 0.000e+00 1", "", "1.000e+00", "0.000e+00"),
        ("+1 -1 1", "", "+1", "-1"),
        ("True FALSE true", "", "True", "FALSE"),
        ("Yes no YES", "", "Yes", "no"),
        ("y N Y", "", "y", "N"),
        ("pos neg POS", "", "pos", "neg"),
        ("Positive Negative positive", "", "Positive", "Negative"),
        ("0 1 0.0", "--positive 0", "0", "1"),
        ("2.0 4.0 2.0", "--positive 2", "2.0", "4.0"),
        ("Cat dog CAT", "--positive cat", "Cat", "dog"),
        ("A a A", "--positive A", "A", "a"),
        ("NA None NA", "--positive NA", "NA", "None"),
        ("é x e\u0301", "--positive é", "é", "x"),
    ],
)
def test_two_classes(load, labels, flags, positive, negative):
    found = load("Label,Score " + "".join(f"{label},0.5 " for label in labels.split()), flags)
    assert (found.positive, found.negative) == (positive, negative)
    assert (found.label, plain(found.truth)) == ("Label", [True, False, True])
    assert {name: plain(scores) for name, scores in found.scores.items()} == {"Score": [0.5] * 3}


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("y,score a,1 b,2", "", "the labels are 'a', 'b': say which is positive with --positive"),
        ("y,score 1,1 2,2", "", "say which is positive"),
        ("y,score a,1 b,2", "--positive c", "--positive 'c' is not among the labels"),
        ("y,score 0.5,1 0,2 1,3", "", "line 2, column 'y': '0.5' is a third label"),
        ("y,score x,1 a,2 b,3", "--positive a", "line 4.*'x' is first on line 2"),
        ("y,score x,1 a,2 b,3 b,4", "--positive a", "line 2, column 'y': 'x' is a third"),
        ("y,score a,1 ?,2 b,3 a,4 B,5", "", r"line 3, column 'y': '\?' is a third"),
        ("y,score y,1 a,2 b,3 a,4 b,5", "", "line 2, column 'y': 'y' is a third"),
        ("y,score x,1 x,2 0,3 0,4 1,5", "", "line 2, column 'y': 'x' is a third"),
        ("y,score 1,1 0,NA", "", "line 3, column 'score': the value is missing; --drop-missing"),
        ("y,score 1,1 ,2 0,", "", "line 3, column 'y': the value is missing"),
        ("y,score 1, ,2", "--drop-missing", "no rows left: all 2 have a missing value"),
        ("y,score 1,1 0,high", "--drop-missing", "line 3, column 'score': 'high' is not a number"),
        ("y,score", "", "has no rows"),
        ("y,score,w 1,1,1 0,2,-1", "--weight w", "line 3, column 'w': the weight is -1"),
        ("y,score,w 1,1,inf", "--weight w", "line 2, column 'w': the weight is inf"),
        ("y,score,w 1,1,0 0,2,0", "--weight w", "every weight in column 'w' is 0"),
        ("y,label,score 1,1,1", "", "--label; it could be 'label' or 'y'"),
        ("y,mine 1,1", "", "--score; the columns are 'y', 'mine'"),
        ("y,s 1,1", "--score s --score S", "names the same column twice"),
        ("y,p 1,1 0,0.7", "--predicted p", "line 3, column 'p': '0.7' is a score.*--score"),
        ("y,p a,0 b,1", "--predicted p", "predicts '0', '1', but the true labels are 'a', 'b'"),
        ("y,a,b a,1,0 c,0,1", "--class-scores a,b", "line 3, column 'y': no column.*'c'"),
    ],
)
def test_refusals(load, text, flags, message):
    with pytest.raises(ValueError, match=message):
        load(text, flags)


def test_dropped_rows_leave_no_trace(load):
    text = "y,score,w,site 1,0.9,2,a odd,,1,b ,0.1,1,b 0,0.2,NA,c 0,0.3,1,A 1,0.4,0,"
    found = load(text, "--drop-missing --weight w --by site")
    assert (found.rows, found.dropped, plain(found.truth)) == (3, 3, [True, False, True])
    assert (plain(found.scores["score"]), plain(found.weights)) == ([0.9, 0.3, 0.4], [2, 1, 0])
    assert plain(found.groups) == ["a", "A", ""]


def test_predictions_in_other_words(load):
    found = load("y,p True,1 False,1 False,0", "--predicted p")
    assert (found.positive, plain(found.predicted["p"])) == ("True", [True, True, False])


def test_many_classes_keep_their_letter_case(load):
    found = load("y,p a,A 1,1.0 A,01", "--predicted p")
    assert (found.positive, plain(found.truth)) == (None, ["a", "1", "A"])
    assert plain(found.predicted["p"]) == ["A", "1", "01"]


@pytest.mark.parametrize("names", ["dog,cat,owl", "Dog,CAT,owl", "p_dog,p_cat,p_owl"])
def test_class_scores_are_matched_by_name(load, names):
    found = load(f"y,{names} cat,1,2,3 dog,4,5,6", f"--class-scores {names}")
    scores = {name: plain(column) for name, column in found.class_scores.items()}
    assert scores == {"dog": [1, 4], "cat": [2, 5], "owl": [3, 6]}


def test_too_many_classes_stop_the_reading(load, monkeypatch):
    monkeypatch.setattr(classes, "MOST_CLASSES", 5)
    rows = "".join(f"c{row},c{row} " for row in range(200))
    with pytest.raises(ValueError, match=r"line 7.*more than the limit of 5 classes"):
        load(f"y,p {rows}never,read,this", "--predicted p")


def test_several_files_are_one_table(tmp_path, backend):
    (tmp_path / "a.csv").write_text("label,score\nno,0.1\n")
    (tmp_path / "b.csv").write_text("Score;Label\n0,2;YES\n")
    pq.write_table(pa.table({"label": ["No", None], "score": [0.3, 0.4]}), tmp_path / "c.parquet")
    found = load_files(tmp_path / "*", "--drop-missing", "--backend", backend.__name__)
    assert (plain(found.truth), found.dropped) == ([False, True, False], 1)
    assert plain(found.scores["score"]) == [0.1, 0.2, 0.3]
    with pytest.raises(ValueError, match=r"c\.parquet, row 2, column 'label': the value is miss"):
        load_files(tmp_path / "*", "--backend", backend.__name__)
    with pytest.raises(ValueError, match="named twice"):
        load_files(tmp_path / "a.csv", tmp_path / "*.csv")


@pytest.mark.parametrize("fast", [False, True])
def test_the_steps_can_run_apart(tmp_path, fast):
    def sent(value):
        return pickle.loads(pickle.dumps(value))

    plan, parts = sent(Plan("y", ("s",))), []
    for label in ("no", "yes"):
        (tmp_path / label).write_text(f"y,s\n{label},0.5\n")
        parts.append(sent(read_part([str(tmp_path / label)], plan, fast)))
    seen = classes.merge_seen(part.seen for part in parts)
    decided = sent(classes.decide_classes(plan, seen, parts[0].label_sizes))
    truths = [plain(predictions.assemble(part, decided, refimpl, "").truth) for part in parts]
    assert truths == [[False], [True]]


def test_auto_goes_by_the_size_of_the_job(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("y,score\n" + "1,0.5\n0,0.25\n" * 500)
    assert load_files(tmp_path / "t.csv").backend is refimpl
    monkeypatch.setattr(pace, "SCANNER_SECONDS", 0)
    monkeypatch.setattr(pace, "NUMBA_SECONDS", 1e-4)
    assert load_files(tmp_path / "t.csv").backend.__name__ == "fastpath"


def test_a_tied_game_is_refused_by_line(data, backend):
    path = data / "fte_nfl_games.csv"
    rows = enumerate(path.read_text().splitlines(), 1)
    line = next(line for line, row in rows if row.split(",")[5] == "0.5")
    with pytest.raises(
        ValueError, match=rf"line {line}, column 'prob1_outcome': '0\.5' is a third"
    ):
        load_files(
            path, "--label", "prob1_outcome", "--score", "prob1", "--backend", backend.__name__
        )
