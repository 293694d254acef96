import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import LabelEncoder

from lmc_dash.data.choices import OPTIONS, Choices
from lmc_dash.data.sources import load
from lmc_dash.errors import InputError

ROWS = 200
STEPS = np.arange(ROWS)
NOISE = np.random.default_rng(0).normal(size=ROWS)
SHUFFLED = np.random.default_rng(1).permutation(ROWS)
LABELS = STEPS % 2


def table(label=LABELS, **columns):
    return pd.DataFrame({"noise": NOISE, **columns, "label": label})


def notes(source, **choices):
    return " ".join(load(source, Choices(**choices)).notes)


@pytest.mark.parametrize("target", ["Kind", " kind ", 2, "2"])
def test_the_target_is_a_name_or_a_number(target):
    dataset = load(table(Kind=STEPS % 4 == 0), Choices(target))
    assert dataset.columns == ("noise", "label")
    assert dataset.y.sum() == 50


@pytest.mark.parametrize("pair", [(0, 1), (-1, 1), (False, True), ("no", "yes"), ("N", "Y"), ("0.0", "1.0")])
@pytest.mark.parametrize("positives", [20, 180])
def test_the_obvious_class_is_positive_however_common(pair, positives):
    labels = [pair[int(step < positives)] for step in STEPS]
    assert load(table(labels)).y.sum() == load((NOISE[:, None], labels)).y.sum() == positives


def test_otherwise_a_table_takes_the_rarer_class_and_a_pair_follows_scikit_learn():
    labels = np.where(STEPS < 20, 1, 2)
    assert load(table(labels)).classes == ("2", "1")
    assert load((NOISE[:, None], labels)).classes == ("1", "2")


def test_up_to_ten_classes_are_kept_unless_one_is_chosen():
    flowers = table(np.array(["iris", "rose", "rose", "tulip"])[STEPS % 4])
    assert load(flowers).classes == ("iris", "rose", "tulip")
    assert load(flowers).y.tolist() == [0, 1, 1, 2] * 50
    assert load(table(STEPS % 10)).y.tolist() == (STEPS % 10).tolist()
    assert load(flowers, Choices(positive="TULIP")).y.tolist() == (STEPS % 4 == 3).tolist()


def test_of_more_classes_the_largest_stands_against_the_rest():
    source = table(np.minimum(STEPS % 12, 10))
    assert load(source).classes == ("not 10", "10")
    assert "11 classes" in notes(source)


def test_a_class_of_one_row_is_left_out_and_named():
    source = table(["yse", *["yes", "yes", "no"] * 66, "no"])
    assert (load(source).classes, len(load(source).y)) == (("no", "yes"), 199)
    assert "one row, too few to split: “yse”" in notes(source)
    assert len(load(source, Choices(positive="yes")).y) == 200


@pytest.mark.parametrize("names", [["-1", "+1"], ["9", "10"], ["b", "B", "a"], [10, 9, -1], ["NA", "EU"]])
@pytest.mark.parametrize("wrap", [np.array, pd.Series, lambda y: pd.Series(y, dtype="category")])
def test_a_pair_numbers_its_classes_as_scikit_learn_does(names, wrap):
    y = [names[step % len(names)] for step in STEPS]
    assert load((NOISE[:, None], wrap(y))).y.tolist() == LabelEncoder().fit_transform(y).tolist()


@pytest.mark.parametrize("dtype", ["category", "str", object])
def test_a_frame_s_text_is_taken_as_it_is(dtype):
    cells = ["AA", "Aa", "aa", "NA", "yes", "Yes ", "01", "1"]
    dataset = load(table(x=pd.Series(cells * 25, dtype=dtype)))
    assert [dataset.categories["x"][int(code)] for code in dataset.X[:8, 1]] == cells


def test_a_frame_s_categories_keep_their_type_and_order():
    size = pd.Categorical(["low", "high", "mid", "low"] * 50, ["low", "mid", "high"], ordered=True)
    dataset = load(table(size=size, grade=pd.Categorical([10, 2, 1, 2] * 50)))
    assert dataset.categories == {"size": ("low", "mid", "high"), "grade": ("1", "2", "10")}


def test_a_frame_s_text_is_converted_only_on_request():
    days = [str(day) for day in np.datetime64("2024-01-01") + STEPS % 50]
    source = table(charges=[" ", *map(str, NOISE[1:])], day=days)
    assert load(source, Choices(keep="charges")).categorical.tolist() == [False, True, True]
    assert "look like numbers or dates: “charges” and “day”. The option number" in notes(source)
    converted = load(source, Choices(number=("charges", "day")))
    np.testing.assert_array_equal(converted.X[:, 1], [np.nan, *NOISE[1:]])
    assert converted.X[:, 2].tolist() == (45292 + STEPS % 50).tolist()


@pytest.mark.parametrize("gap", [None, "?"])
def test_an_object_column_that_holds_numbers_is_numbers(gap):
    source = table(x=pd.Series([gap, *NOISE[1:].tolist()], dtype=object))
    np.testing.assert_array_equal(load(source).X[:, 1], [np.nan, *NOISE[1:]])


def test_a_data_set_prints_on_one_line():
    assert repr(load(table(x=-NOISE))).startswith(
        "<Dataset: data frame, 200 rows × 2 features, target “label”"
    )


def test_the_default_target_and_its_rivals():
    remarks_last = table().rename(columns={"label": "class"}).assign(remarks="checked")
    assert load(remarks_last).target == "class"
    assert "“remarks”, cannot be the target" in notes(remarks_last)

    named_first = pd.DataFrame({"survived": LABELS, "age": NOISE, "alone": STEPS % 3 == 0})
    assert load(named_first).target == "alone"
    assert "but “survived” could be meant. The option target" in notes(named_first)

    unnamed_first = pd.DataFrame({"a": list("ep") * 100, "b": NOISE, "c": list("gmuw") * 50})
    assert "but “a” could be meant" in notes(unnamed_first)
    assert "could be meant" not in notes(unnamed_first, target="c") + notes(table(kind=STEPS % 3))


def test_long_numbers_that_never_repeat_are_named_in_any_language():
    assert "as an identifier's do: “Kundennummer”" in notes(table(Kundennummer=10**6 + SHUFFLED**3))


IDENTIFIERS = {
    "row": STEPS + 1,
    "shuffled": SHUFFLED,
    "with gaps": SHUFFLED + SHUFFLED // 3,
    "name": [f"Person {n}" for n in SHUFFLED],
    "PatientID": SHUFFLED**3,
    "subject_id": STEPS // 3,
    "account no": SHUFFLED**3,
}
MEASUREMENTS = {
    "height": NOISE + 170,
    "sorted": np.sort(NOISE),
    "salary": (NOISE * 1e5 + 1e6).round(),
    "paid": SHUFFLED**3,
    "age": 20 + SHUFFLED % 60,
    "region id": STEPS % 5,
    "when": pd.date_range("2024-01-01", periods=ROWS),
}


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_an_identifier_is_left_out_and_can_be_put_back(name):
    source = table(**{name: IDENTIFIERS[name]})
    assert load(source).columns == ("noise",)
    assert f"look noiseless: “{name}”" in notes(source)
    assert load(source, Choices(keep=(name,))).columns == ("noise", name)


def test_a_measurement_is_no_identifier():
    assert load(table(**MEASUREMENTS)).columns == ("noise", *MEASUREMENTS)


def test_numeric_arrays_keep_every_column_and_are_not_changed():
    X = np.column_stack([STEPS, np.full(ROWS, np.nan), np.where(STEPS, NOISE, np.inf)])
    assert load((X, LABELS)).X.shape == (ROWS, 3)
    assert "like identifiers: “x1”" in notes((X, LABELS))
    assert X[0, 2] == np.inf


def test_columns_can_be_dropped_and_names_are_made_distinct():
    source = table(a=NOISE, b=-NOISE).set_axis(["x", "x", " ", "label"], axis=1)
    assert load(source).columns == ("x", "x (2)", "column 3")
    assert load(source, Choices(drop=("1", "column 3"))).columns == ("x (2)",)


def test_category_codes_ignore_row_order_and_unlabelled_rows():
    source = table(np.where(STEPS % 4 == 1, np.nan, STEPS % 3 == 0), kind=list("dbca") * 50)
    assert load(source).X[:3, 1].tolist() == [2, 1, 0]
    assert load(source[::-1]).X[::-1].tolist() == load(source).X.tolist()
    assert "Left out 50 rows with no label" in notes(source)


def test_duplicates_and_conflicts_agree_with_pandas():
    source = pd.DataFrame(np.random.default_rng(0).choice([-1, 0, 1, np.nan], (300, 4)))
    source["label"] = np.arange(300) % 2
    conflicts = (source.groupby([0, 1, 2, 3], dropna=False).label.transform("nunique") > 1).sum()
    assert f"Kept {source.duplicated().sum()} duplicate rows" in notes(source)
    assert f"{conflicts} rows conflict" in notes(source)


@pytest.mark.parametrize("leak", [LABELS * 100 + NOISE, list("abcd") * 50, STEPS % 4])
def test_a_column_that_gives_the_label_away_is_reported(leak):
    assert "give the label away: “leak”." in notes(table(leak=leak))


def test_an_outlier_is_reported_but_a_sparse_column_is_not():
    source = table(wild=np.where(STEPS == 7, 1e6, NOISE), sparse=np.where(STEPS < 5, NOISE, 0))
    assert "one of 100 bins: “wild”." in notes(source)


def test_a_clean_table_raises_no_alarm():
    assert load(table()).notes == ("Read as numbers: “noise”. The option category changes that.",)


def test_notes_stay_short_for_a_wide_table():
    X = np.random.default_rng(0).choice([0, 1, 2, np.nan, np.inf], (30, 5000))
    assert len(notes((X, LABELS[:30]))) < 1000


@pytest.mark.parametrize(
    ("source", "choices", "cause"),
    [
        (table(NOISE), {}, "“label” is continuous"),
        (table(NOISE, a=LABELS, b=STEPS % 3), {}, "would do as the option target: “a” and “b”"),
        (table(SHUFFLED % 60), {}, "continuous"),
        (table(IDENTIFIERS["name"]), {}, "like an identifier"),
        (table("yes"), {}, "only one class, “yes”"),
        (table(STEPS == 0), {}, "“True” has only 1 row"),
        (table(), {"target": "lable"}, "Did you mean “label”"),
        (table(), {"target": 0}, "a number from 1 to 2"),
        (table(), {"drop": "absent"}, "no column “absent”"),
        (table(), {"positive": "maybe"}, "Its classes are “0” and “1”"),
        (table(noise=5), {}, "no usable feature.*same value"),
        (table(noise=STEPS), {}, "no usable feature.*identifier"),
        (table()[:0], {}, "empty"),
        ((NOISE, LABELS), {}, "X must be a table"),
        ((NOISE[:, None], LABELS[1:]), {}, "as many labels"),
        (([[1, 2], [3]], [0, 1]), {}, "differ in length"),
        ((NOISE[:, None], np.full(ROWS, np.nan)), {}, "Every label is missing"),
        (NOISE, {}, "not as ndarray"),
    ],
)
def test_a_table_that_cannot_be_used_gets_its_cause(source, choices, cause):
    with pytest.raises(InputError, match=cause):
        load(source, Choices(**choices))


def test_choices_travel_in_a_query():
    choices = Choices(3, "a&b", ("x, y", "z"), ("id",), "Data", 0, "\t", ",", "CP1250", "-", "n", ["c", 2])
    assert Choices.from_query([("depth", "3"), *choices.to_query()]) == choices
    assert Choices.from_query([("target", ""), ("drop", "")]).to_query() == []
    assert list(OPTIONS) == list(vars(choices))
    assert (choices.header, choices.separator, choices.category) == (0, "tab", ("2", "c"))


@pytest.mark.parametrize(
    "choice", [{"header": -1}, {"separator": "::"}, {"decimal": ";"}, {"encoding": "zip"}]
)
def test_a_choice_that_cannot_be_is_named(choice):
    with pytest.raises(InputError, match=f"The option {next(iter(choice))} must be"):
        Choices(**choice)
