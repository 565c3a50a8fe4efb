"""The scikit-learn estimators."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.impute import KNNImputer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import hopfield as hf
from hopfield.sklearn import HopfieldClassifier, HopfieldDenoiser, HopfieldImputer

TRAIN, TEST, TRAIN_DIGITS, TEST_DIGITS = train_test_split(
    *load_digits(return_X_y=True), random_state=0
)


def with_gaps(rows, share, seed=0):
    return np.where(np.random.default_rng(seed).random(rows.shape) < share, np.nan, rows)


def error(found, truth):
    return np.square(found - truth).mean()


def plain_weights(distances, beta):
    """The weight of each row, given its squared distance; inf leaves one out."""
    nearest = np.argsort(distances, kind="stable")[:16]
    nearest = nearest[distances[nearest] < np.inf]
    behind, weights = distances[nearest] - distances.min(), np.zeros(len(distances))
    sharpness = max(3 / behind.max(), 1e-3 / distances.min()) if beta == "auto" else beta / 2
    weights[nearest] = np.exp(-behind * sharpness)
    return weights / weights.sum()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [HopfieldDenoiser, HopfieldImputer, HopfieldClassifier])
def test_an_estimator_passes_scikit_learns_checks(kind):
    check_estimator(kind())


def test_the_denoiser_returns_stored_digits_and_improves_new_ones():
    denoiser, noise = (
        HopfieldDenoiser().fit(TRAIN),
        np.random.default_rng(0).normal(size=TEST.shape),
    )
    stored = TRAIN[: len(TEST)]
    np.testing.assert_array_equal(denoiser.transform(stored + noise), stored)
    assert error(denoiser.transform(TEST + 4 * noise), TEST) < 0.4 * 16


@pytest.mark.parametrize("share", [0, 0.3])
def test_the_imputer_keeps_what_is_known_and_matches_its_peer(share):
    train, cues = with_gaps(TRAIN, share), with_gaps(TEST, 0.3, 1)
    filled = HopfieldImputer().fit(train).transform(cues)
    np.testing.assert_array_equal(np.where(np.isnan(cues), np.nan, filled), cues)
    assert error(filled, TEST) < 1.01 * error(KNNImputer().fit(train).transform(cues), TEST)


def test_the_imputer_completes_a_stored_row_exactly():
    np.testing.assert_array_equal(
        HopfieldImputer().fit(TRAIN).transform(with_gaps(TRAIN, 0.5)), TRAIN
    )


def test_the_classifier_matches_its_peer_on_digits():
    classifier, peer = (
        kind().fit(TRAIN, TRAIN_DIGITS) for kind in (HopfieldClassifier, KNeighborsClassifier)
    )
    assert classifier.score(TEST, TEST_DIGITS) >= max(peer.score(TEST, TEST_DIGITS), 0.98)
    assert classifier.score(with_gaps(TEST, 0.3), TEST_DIGITS) > 0.96


@pytest.mark.parametrize("beta", ["auto", 2.0])
def test_gaps_get_the_softmax_mean_of_the_rows_that_have_them(beta):
    rows = with_gaps(
        np.random.default_rng(1).normal(size=(150, 7)), [0.1, 0.1, 0.2, 0.2, 0.3, 0.8, 0.95]
    )
    filled = HopfieldImputer(beta=beta).fit_transform(rows)
    keys = np.where(np.isnan(rows), np.nanmean(rows, axis=0), rows)
    for row, entry in np.argwhere(np.isnan(rows)):
        distances = np.nansum((keys - rows[row]) ** 2, axis=1)
        weights = plain_weights(np.where(np.isnan(rows[:, entry]), np.inf, distances), beta)
        assert filled[row, entry] == pytest.approx(weights @ keys[:, entry], abs=1e-4)


@pytest.mark.parametrize("shape", [(300, 9), (3000, 2)], ids=["scan", "tree"])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-30, 0), (1e30, 0), (1, 1e9)])
def test_probabilities_are_softmax_weights_in_any_units(shape, scale, offset):
    random = np.random.default_rng(0)
    rows, classes = random.normal(size=shape), random.integers(3, size=shape[0])
    cues = random.normal(size=(20, shape[1]))
    cues[0, 0] = np.nan
    weights = [plain_weights(np.nansum((rows - cue) ** 2, axis=1), "auto") for cue in cues]
    classifier = HopfieldClassifier().fit(rows * scale + offset, classes)
    found = classifier.predict_proba(cues * scale + offset)
    np.testing.assert_allclose(found, weights @ np.eye(3)[classes], atol=1e-3)


def test_one_huge_outlier_does_not_blur_the_rest():
    rows = np.vstack([TRAIN, np.full(64, 1e12)])
    assert HopfieldClassifier().fit(rows, [*TRAIN_DIGITS, 0]).score(TEST, TEST_DIGITS) > 0.98


@pytest.mark.parametrize("memory", [None, hf.ModernHopfield()])
def test_a_row_with_nothing_known_gets_the_means_and_the_priors(memory):
    blank = np.full((1, 64), np.nan)
    np.testing.assert_allclose(
        HopfieldImputer(memory).fit(TRAIN).transform(blank)[0], TRAIN.mean(0)
    )
    shares = HopfieldClassifier(memory).fit(TRAIN, TRAIN_DIGITS).predict_proba(blank)
    np.testing.assert_allclose(shares[0], np.bincount(TRAIN_DIGITS) / len(TRAIN))


def test_a_column_with_nothing_known_is_reported():
    with pytest.warns(UserWarning, match=r"columns \[1\]"):
        assert HopfieldImputer().fit_transform([[1, np.nan], [2, np.nan]]).tolist() == [
            [1, 0],
            [2, 0],
        ]


@pytest.mark.parametrize("memory", [hf.Hopfield(), hf.DenseMemory(), hf.PhasorHopfield(2)])
def test_any_memory_can_do_the_work(memory):
    rows, names = np.random.default_rng(0).integers(2, size=(8, 200)), list("aabbccdd")
    noisy = hf.corrupt(rows, flips=0.1)
    np.testing.assert_array_equal(HopfieldDenoiser(memory).fit(rows).transform(noisy), rows)
    np.testing.assert_array_equal(
        HopfieldImputer(memory).fit(rows).transform(with_gaps(rows, 0.4)), rows
    )
    assert HopfieldClassifier(memory).fit(rows, names).predict(noisy).tolist() == names
    assert not len(memory)


def test_they_work_in_a_pipeline_and_a_grid_search():
    steps = make_pipeline(HopfieldImputer(), HopfieldDenoiser(), HopfieldClassifier())
    grid = {"hopfielddenoiser__beta": [1e-4, np.inf], "hopfieldclassifier__n_neighbors": [4, 16]}
    search = GridSearchCV(steps, grid, cv=2, error_score="raise")
    search.fit(with_gaps(TRAIN[:600], 0.1), TRAIN_DIGITS[:600])
    assert search.best_params_["hopfielddenoiser__beta"] == np.inf
    assert search.score(with_gaps(TEST, 0.1), TEST_DIGITS) > 0.94


def test_a_data_frame_keeps_its_columns_and_is_not_changed():
    table = pd.DataFrame({"a": [1, 2, None, 4], "b": [1.0, 2, 2, 4]}, index=list("wxyz"))
    filled = HopfieldImputer().set_output(transform="pandas").fit_transform(table)
    assert (filled.loc["y", "a"], table["a"].isna().sum()) == (2, 1)


@pytest.mark.parametrize("kind", [HopfieldDenoiser, HopfieldImputer, HopfieldClassifier])
def test_a_fitted_memory_saves_and_loads(kind, tmp_path):
    kind().fit(TRAIN, TRAIN_DIGITS).memory_.save(tmp_path / "memory.npz")
    np.testing.assert_array_equal(hf.load(tmp_path / "memory.npz").patterns, TRAIN)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (HopfieldClassifier(beta="high"), "beta"),
        (HopfieldImputer(n_neighbors=0), "n_neighbors is 0"),
        (HopfieldDenoiser("dense"), "an empty memory"),
        (HopfieldDenoiser(hf.ModernHopfield(), beta=2), "default memory"),
        (HopfieldDenoiser(hf.Hopfield()), "more than two values"),
    ],
)
def test_bad_settings_name_their_cause(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(TRAIN, TRAIN_DIGITS)


def test_a_row_beside_the_only_one_of_its_class_gets_that_class():
    rows, classes = np.r_[0, 5:20][:, None], ["rare"] + ["common"] * 15
    assert list(HopfieldClassifier().fit(rows, classes).predict([[0], [0.01]])) == ["rare"] * 2


@pytest.mark.parametrize("values", [(-1, 1), (3, 7)])
def test_classes_come_back_in_any_coding_of_the_memory(values):
    rows = np.random.default_rng(0).choice(values, (6, 80))
    classifier = HopfieldClassifier(hf.DenseMemory(values=values)).fit(rows, range(6))
    np.testing.assert_array_equal(classifier.predict_proba(rows), np.eye(6))
