"""Other libraries' two-class trees as ours, with thresholds in codes and steps in half log-odds."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from lmc_dash.learners.trees import LEAF, Tree, empty_tree


def of_gradient_boosting(model: Any, stage: int) -> Tree:
    nodes = model.estimators_[stage, 0].tree_
    to_half_log_odds = 1.0 if model.loss == "exponential" else 0.5
    return _of_scikit_learn(nodes, model.learning_rate * nodes.value[:, 0, 0] * to_half_log_odds)


def of_adaboost(estimator: Any, weight: float) -> Tree:
    """scikit-learn's weight is twice alpha."""
    nodes = estimator.tree_
    return _of_scikit_learn(nodes, np.where(nodes.value[:, 0].argmax(axis=1), weight, -weight) / 2)


def _of_scikit_learn(nodes: Any, steps: np.ndarray) -> Tree:
    return _tree(nodes.feature, np.floor(nodes.threshold), nodes.children_left, nodes.children_right, steps)


def of_xgboost(one_round: Any) -> Tree:
    (nodes,) = json.loads(one_round.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    values = np.array(nodes["split_conditions"])  # codes below it go left; at a leaf, its step
    children = nodes["left_children"], nodes["right_children"]
    return _tree(nodes["split_indices"], np.ceil(values) - 1, *children, values / 2)


def of_lightgbm(booster: Any, number: int, y: np.ndarray) -> Tree:
    nodes = [booster.dump_model(1, number)["tree_info"][0]["tree_structure"]]
    left = []
    for node in nodes:  # the list grows as it is read
        left.append(len(nodes) if "left_child" in node else LEAF)
        nodes += [node[side] for side in ("left_child", "right_child") if side in node]
    feature, threshold, value = (
        np.array([node.get(key, 0) for node in nodes]) for key in ("split_feature", "threshold", "leaf_value")
    )
    prior = 0 if number else np.log(y.mean() / (1 - y.mean()))  # it adds this to the first tree's leaves
    return _tree(feature, np.floor(threshold), left, np.add(left, 1), (value - prior) / 2)


def _tree(feature: Any, threshold: Any, left: Sequence[int], right: Any, steps: np.ndarray) -> Tree:
    tree = empty_tree(len(left))
    tree.feature[:] = np.where(np.less(left, 0), LEAF, feature)
    tree.threshold[:], tree.left[:], tree.right[:], tree.step[:] = threshold, left, right, steps
    return tree
