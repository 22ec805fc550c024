import numpy as np
import pytest

from taptone.study.statistics.sorting import Category, analyse_sorting, consensus, ultrametric_share


def test_the_tree_finds_the_groups_and_a_prototype_counts_only_within_its_own():
    groups = np.array([[1, 1, 1, 2, 2, 2], [7, 7, 7, 3, 3, 3], [1, 1, 1, 2, 2, 2], [1, 1, 2, 2, 2, 2]])
    prototypes = np.zeros_like(groups, dtype=bool)
    for listener, chosen in enumerate([(1, 5), (1, 5), (2, 4), (0, 2)]):
        prototypes[listener, chosen] = True
    sorting = analyse_sorting(groups, prototypes)
    assert sorting.categories == (Category((0, 1, 2), prototype=1), Category((3, 4, 5), prototype=5))
    assert sorting.co_occurrence[2] == pytest.approx([0.75, 0.75, 1, 0.25, 0.25, 0.25])
    assert sorting.tree[-1, 2] == pytest.approx((6 * 1 + 3 * 0.75) / 9)
    assert len(analyse_sorting(groups, prototypes, categories=3).categories) == 3


@pytest.mark.parametrize(("row", "count"), [([1, 1, 1, 1], 1), ([1, 2, 3, 4], 4), ([1, 1, 2, 2], 2)])
def test_a_panel_in_full_agreement_gets_its_own_groups_back(row, count):
    sorting = analyse_sorting(np.array([row] * 3), np.zeros((3, 4), dtype=bool))
    assert (len(sorting.categories), sorting.ultrametric_share) == (count, 1)


def test_a_triplet_is_ultrametric_when_its_two_longest_sides_are_equal():
    distances = np.array([[0, 1, 3, 4], [1, 0, 3, 5], [3, 3, 0, 4], [4, 5, 4, 0]], dtype=float)
    assert ultrametric_share(distances) == 2 / 4


def test_consensus_takes_65_percent_and_never_other():
    choices = {
        "at": ["motor"] * 13 + ["other"] * 7,
        "under": ["motor"] * 12 + ["impact"] * 8,
        "odd": ["other"] * 20,
    }
    agreements = consensus(choices, ["motor", "impact"])
    assert {sound: one.category for sound, one in agreements.items()} == {
        "at": "motor",
        "under": None,
        "odd": None,
    }
