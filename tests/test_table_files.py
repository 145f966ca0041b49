"""Tables that are not what they seem, other types of file, and advice that can be pasted."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pasting
import pytest
from pasting import CASES, offers, refusal

import dagbench
from dagbench.errors import UsageError
from dagbench.files.table_reader import TableReader
from dagbench.sweep.overrides import parse
from dagbench.user.sources import File

files = pasting.files
TABLE = pd.read_csv(CASES / "table.csv")
TABLES = CASES.parent / "tables"
CSV = TABLE.to_csv(index=False)
ROWS = np.arange(len(TABLE))


def read(data, **settings):
    reading = TableReader(**settings)
    return reading.samples(reading.table(data))


def advised(path):
    """The message, and the samples once its first advice is taken."""
    with pytest.raises(UsageError) as caught:
        read(path)
    settings = {key: override.value() for key, override in parse(offers(str(caught.value))[0]).items()}
    return str(caught.value), read(path, **settings)


def is_table(samples):
    return samples.names == list(TABLE) and np.array_equal(samples.X, TABLE)


def found(result):
    assert result[0] == 0, result[2]
    return {frozenset(line.split(",")[:2]) for line in result[1].splitlines()[1:]}


def test_each_type_of_file_gives_the_same_samples(tmp_path, capsys):
    TABLE.to_parquet(tmp_path / "t.parquet")
    for suffix in ("gz", "bz2", "xz", "zip"):
        TABLE.to_csv(tmp_path / f"t.tsv.{suffix}", sep="\t", index=False)
    np.savez(tmp_path / "named.npz", X=TABLE.to_numpy(), names=list(TABLE))
    np.savez_compressed(tmp_path / "columns.npz", **TABLE)
    np.save(tmp_path / "records.npy", TABLE.to_records(index=False))
    for path in (*tmp_path.iterdir(), CASES / "table.xls", CASES / "table.csv.gz"):
        assert is_table(read(path)), path
    assert np.array_equal(read(CASES / "table.npz").X, TABLE)
    np.savez(tmp_path / "two.npz", X=TABLE.to_numpy(), W=np.eye(3))
    assert np.array_equal(advised(tmp_path / "two.npz")[1].X, TABLE)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("t.mat", "MATLAB file.*writematrix"),
        ("t.rds", "R object.*readRDS"),
        ("t.pkl.gz", "pickle"),
        ("t.dot", "read as a graph"),
        ("t.xls", "as a spreadsheet"),
        ("t.parquet", "as Parquet"),
        ("t.npz", "plain array"),
        ("t.csv.xz", "as text: .*format"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_by_its_type(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"\x89\x00\xff" * 50)
    with pytest.raises(UsageError, match=message):
        read(tmp_path / name)


def test_a_missing_reader_is_named_with_its_install_command(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(UsageError, match="pip install xlrd"):
        read(CASES / "table.xls")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TABLE.assign(id=ROWS + 1).to_csv(index=False), ["id has row numbers"]),
        (TABLE.assign(k=ROWS + 100).to_csv(index=False), ["k has row numbers"]),
        (TABLE.assign(plotID=ROWS // 2 * 17).to_csv(index=False), ["plotID has row numbers, identifiers"]),
        (TABLE.assign(well=[f"1_{k}" for k in ROWS]).to_csv(index=False), ["well has text with 60 different values"]),
        (TABLE.assign(timestamp=1.6e9 + ROWS**1.5).to_csv(index=False), ["timestamp has row numbers"]),
        (
            TABLE.assign(cost=[f"{k} kg" for k in ROWS]).to_csv(index=False),
            ["cost has text with 60 different values, such as '0 kg'"],
        ),
        (TABLE.assign(done=np.array(["x", ""])[ROWS % 2]).to_csv(index=False), ["done is missing in 30 of 60 rows"]),
        (pd.concat([TABLE.describe(), TABLE]).to_csv(), ["line 2 is a summary"]),
        (pd.concat([TABLE, TABLE]).to_csv(index=False), ["60 of 120 rows repeat"]),
        (CSV + "-999,1,2\n3,9999,1\n", ["-999 in rain", "9999 in soil"]),
        (CSV.replace("\n", "\nmm,%,t/ha\n", 1), ["line 2 has text"]),
        (CSV + "Source: our farm,,\n", ["line 62 has text"]),
        (CSV + ",".join(TABLE.sum().round(3).astype(str)), ["line 62 is a summary"]),
        (pd.concat([TABLE, TABLE.agg(["mean", "std"])]).to_csv(), ["line 62 is a summary"]),
        (TABLE.T.to_csv(), ["variables in rows?"]),
        (TABLE.T.rename(columns="s{}".format).to_csv(index_label="gene"), ["variables in rows?"]),
        (
            TABLE.assign(
                **{"day, 'local'": pd.date_range("2020-01-01", periods=60), 'who "\\': [f"p{k}" for k in ROWS]},
                **{"null": 1, "größe": 2 * TABLE.rain, "sum": TABLE.rain + TABLE.soil, "7": ["<1", *ROWS[1:] % 9]},
            ).to_csv(index=False)
            + "1,,3,2020-05-01,p,1,2,3,4\n",
            [
                "'local' has dates",
                "\\ has text",
                "constant: null",
                "größe",
                "collinear",
                "7 has text",
                "soil are",
            ],
        ),
    ],
)
def test_all_faults_are_named_at_once_and_the_advice_gives_the_clean_table(tmp_path, text, words):
    (tmp_path / "t.csv").write_text(text)
    message, samples = advised(tmp_path / "t.csv")
    assert [word for word in words if word not in message] == []
    assert is_table(samples)


@pytest.mark.parametrize("seed", range(40))
def test_ordinary_samples_get_no_question(capsys, seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([30, 100, 1000])
    z = rng.normal(size=n)
    columns = {
        "normal": (z + rng.normal(size=n)).round(2),
        "skewed": rng.lognormal(0, 2, n).round(1),
        "count": rng.poisson(np.exp(z)),
        "age": rng.integers(18, 100, n),
        "likert": (z + rng.normal(3, 1, n)).round().clip(1, 5),
        "sign": rng.integers(-1, 2, n),
        "flag": rng.permutation(n) % 2,
        "rainfall": rng.exponential(5, n).round(1) * (rng.random(n) < 0.5),
    }
    frame = pd.DataFrame(columns)[rng.permutation(list(columns))[: rng.integers(2, 9)]]
    assert np.array_equal(read(frame).X, frame)
    assert capsys.readouterr().err == ""


def test_a_doubt_can_be_overruled():
    frame = TABLE.assign(year=ROWS + 1950, depth=[999, *ROWS[1:] % 7])
    with pytest.raises(UsageError, match=re.escape("accept=[ids,extremes]")):
        read(frame)
    assert np.array_equal(read(frame, accept=["ids", "extremes"]).X, frame)
    assert len(read(pd.concat([TABLE, TABLE]), accept=["repeats"]).X) == 120


def test_a_discrete_table_that_is_there_twice_keeps_its_own_repeats():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (200, 6)))
    with pytest.raises(UsageError, match="200 of 400 rows repeat"):
        read(pd.concat([frame, frame]))
    assert np.array_equal(read(pd.concat([frame, frame]), repeats="drop").X, frame)


@pytest.mark.slow
def test_text_among_numbers_can_be_declared_missing(files):
    Path("t.csv").write_text(CSV + "#DIV/0!,1,2\n")
    settings = offers(refusal(files("discover", "t.csv", "method=pc")))[1]
    assert found(files("discover", "t.csv", "method=pc", *settings)) == found(
        files("discover", "table.csv", "method=pc")
    )


def test_labels_and_truth_values_are_categories(tmp_path, capsys):
    frame = TABLE.assign(
        wet=np.array(["yes", "No", "YES"])[ROWS % 3],
        dose=np.array(["none", "low", "high", "low"])[ROWS % 4],
        treated=ROWS % 5 == 0,
        site=ROWS % 7 * 10,
        seeds=ROWS % 11,
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    for data in (frame, tmp_path / "t.csv", tmp_path / "t.parquet"):
        samples = read(data, categorical="site")
        assert samples.kinds == [*["continuous"] * 3, *["categorical"] * 4, "discrete"]
        assert samples.X[:3, 3:].tolist() == [[1, 2, 1, 0, 0], [0, 1, 0, 1, 1], [1, 0, 0, 2, 2]]
    assert read(frame.astype({"site": "category"})).kinds == samples.kinds
    assert read(CASES / "true_false.csv").kinds[3] == "categorical"
    assert is_table(read(CASES / "two_text.csv"))
    assert re.findall(r"left out (\w+)", capsys.readouterr().err) == ["farm", "plot"]


@pytest.mark.parametrize(
    ("name", "words"),
    [("levels_row.csv", "line 2"), ("sentinel.csv", "-999 in"), ("genes_in_rows.csv", "variables in rows")],
)
@pytest.mark.slow
def test_discover_names_the_cause_and_its_advice_works(files, name, words):
    message = refusal(files("discover", name))
    assert words in message
    edges = found(files("discover", name, *offers(message)[0]))
    assert edges == set() or (name == "genes_in_rows.csv" and frozenset(["v0", "v1"]) in edges)


@pytest.mark.slow
def test_a_matrix_is_not_taken_for_samples(files):
    TABLE.cov().to_csv("bare.csv", index=False)
    TABLE.corr().where(np.tri(3) > 0).to_csv("lower.csv")
    for name in ("correlations.csv", "tetrad_cov.txt", "bare.csv", "lower.csv", "pcalg_cpdag.csv"):
        assert "covariance" in refusal(files("discover", name))
    with pytest.raises(UsageError, match="covariance"):
        dagbench.discover(TABLE.corr())


@pytest.mark.slow
def test_a_method_that_takes_no_categories_says_what_to_do(files):
    assert "discrete: site" in files("discover", "coded_category.csv", "method=pc")[2]
    assert "categories of site" in refusal(files("discover", "coded_category.csv", "method=pc", "categorical=[site]"))
    TABLE.assign(id=ROWS, farm=np.array(list("ABC"))[ROWS % 3]).to_csv("farms.csv", index=False)
    message = refusal(files("discover", "farms.csv", "method=pc", "exclude=id"))
    assert found(files("discover", "farms.csv", "method=pc", *offers(message)[0])) == {
        frozenset(["rain", "soil"]),
        frozenset(["soil", "crop"]),
    }
    assert "-m" not in refusal(files("discover", "table.csv", "method=pc,cam"))


@pytest.mark.slow
def test_advice_works_under_data_file_and_in_python(files):
    frame = TABLE.assign(**{"plot ${id}": ROWS})
    frame.loc[3, "soil"] = -999
    frame.to_csv("t.csv", index=False)
    command = ["run", "method=empty", "seed=0", "data=file", "data.path=t.csv", "data.truth=truth.csv"]
    assert files(*command, *offers(refusal(files(*command)))[0])[0] == 0
    with pytest.raises(UsageError) as caught:
        dagbench.discover(frame)
    settings = eval(f"dict({re.search('; give (.*?)[.] If', str(caught.value))[1]})")
    assert dagbench.discover(frame, "empty", **settings).names == list(TABLE)
    with pytest.raises(UsageError, match=r"give exclude=\['plot"):
        dagbench.simulate("file", path="t.csv", truth="truth.csv")


def test_leaving_out_a_column_projects_the_truth():
    truth = File(path=str(CASES / "table.csv"), truth=str(CASES / "truth.csv"), exclude=["soil"])(0).truth
    assert truth.rows() == [["source", "target"], ["rain", "crop"]]


@pytest.mark.slow
def test_no_raw_warning_reaches_the_terminal(files):
    with warnings.catch_warnings(record=True, action="always") as caught:
        binary, cjk = files("discover", "balanced_binary.csv"), files("discover", "cjk.csv", "out=g.png")
    assert (binary[0], cjk[0], caught) == (0, 0, [])
    assert re.fullmatch("(dagbench: .*\n)+dagbench: g.png: the font lacks .*\n", binary[2] + cjk[2])


def test_a_name_that_cannot_be_written_is_refused_before_anything_is(files):
    TABLE.rename(columns={"soil": "soil water"}).to_csv("t.csv", index=False)
    assert "'soil water'" in refusal(files("discover", "t.csv", "out=[g.csv,g.txt]"))
    assert not Path("g.csv").exists()


def test_levels_that_mix_numbers_and_words_are_categories(capsys):
    frame, samples = pd.read_csv(TABLES / "top_coded.csv", dtype=str), read(TABLES / "top_coded.csv")
    assert samples.kinds == ["categorical"] * 4
    assert samples.X.tolist() == (frame.rank(method="dense") - 1).to_numpy().tolist()
    assert "rooms is read as categories, as it has 4plus" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "times", "words"),
    [
        ("pts,pts,pts", 1, "line 62 has text and no numbers"),
        ("a,b,c", 2, "line 62, 63 has text and no numbers"),
        ("1,#DIV/0!,2", 2, "b has text among its numbers"),
        ("1,n.a.,2", 2, "b are missing in 2 of 62 rows"),
    ],
)
def test_stray_text_among_ratings_is_no_category(tmp_path, line, times, words):
    ratings = pd.DataFrame(np.random.default_rng(1000).integers(1, 6, (60, 3)), columns=list("abc"))
    (tmp_path / "t.csv").write_text(ratings.to_csv(index=False) + f"{line}\n" * times)
    message, samples = advised(tmp_path / "t.csv")
    assert words in message
    assert np.array_equal(samples.X[:60], ratings[samples.names])


def test_a_row_below_every_limit_of_detection_is_a_sample(tmp_path):
    (tmp_path / "t.csv").write_text(CSV + "<0.1,1,2\n1,<0.1,2\n2,1,<0.1\n<0.1,<0.1,<0.1\n")
    with pytest.raises(UsageError, match="text among its numbers") as caught:
        read(tmp_path / "t.csv")
    assert "skip" not in str(caught.value)


def test_a_sparse_column_is_left_out_and_the_rows_are_kept(tmp_path):
    message, samples = advised(TABLES / "sparse_remark.csv")
    assert (offers(message)[0], samples.names) == (["exclude=[remark]"], ["mass", "length", "hatched"])
    assert len(samples.X) == 60
    with pytest.raises(UsageError, match=r"'exclude=\[remark\]'"):
        read(TABLES / "sparse_remark.csv", missing="drop")
    TABLE.assign(lab=np.where(ROWS < 15, ROWS**2, np.nan)).to_csv(tmp_path / "sparse.csv", index=False)
    assert is_table(advised(tmp_path / "sparse.csv")[1])
    assert read(tmp_path / "sparse.csv", missing="drop").X.shape == (15, 4)
    TABLE.assign(ill=ROWS > 10, days=np.where(ROWS > 10, ROWS**2, np.nan)).to_csv(tmp_path / "ill.csv", index=False)
    assert advised(tmp_path / "ill.csv")[1].names == [*TABLE, "ill"]


@pytest.mark.parametrize(
    "frame",
    [
        TABLE.rank(),
        TABLE.rank().sort_values("soil"),
        TABLE.assign(rain=TABLE.rain.rank()),
        *(TABLE.assign(**{name: ROWS * 7 % 5 + 1}) for name in ("index", "obs", "row", "date")),
        TABLE.assign(sample=ROWS // 20, day=ROWS**2),
    ],
)
def test_ranks_and_ratings_are_read_whatever_their_names(frame):
    assert np.array_equal(read(frame).X, frame)


def test_labels_that_begin_like_months_are_categories():
    assert read(TABLE.assign(place=[f"Market {k % 3}" for k in ROWS])).kinds[3] == "categorical"


def test_a_text_file_can_have_the_label_na(tmp_path):
    TABLE.assign(region=np.array(["NA", "EU", "APAC"])[ROWS % 3]).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(UsageError, match="region are missing in 20 of 60") as caught:
        read(tmp_path / "t.csv")
    assert ["na=[]"] in offers(str(caught.value))
    assert read(tmp_path / "t.csv", na=[]).X[:3, 3].tolist() == [2, 1, 0]


@pytest.mark.parametrize("typo", ["North", "north.", "\uff4eorth"])
def test_a_label_that_is_typed_in_two_ways_is_refused(typo):
    frame = TABLE.assign(site=[typo, *np.array(["north", "south"])[ROWS[1:] % 2]])
    for settings in ({}, {"environment": "site"}):
        with pytest.raises(UsageError, match="site has labels that differ only in case or form"):
            read(frame, **settings)
    assert len(set(read(frame, categorical="site").X[:, 3])) == 3
