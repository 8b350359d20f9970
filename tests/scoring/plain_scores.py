"""Sub-challenges 2 and 3 as the specification words them, with whole matrices. Slow, and easy to check."""

import math

import numpy as np


def matrices(clusters, parents):
    """The co-clustering and ancestry matrices of a hard answer."""
    above = np.zeros((len(parents), len(parents)))
    for node in range(len(parents)):
        ancestor = parents[node]
        while ancestor >= 0:
            above[ancestor, node] = 1
            ancestor = parents[ancestor]
    return (clusters[:, None] == clusters).astype(float), above[np.ix_(clusters, clusters)]


def padded(matrix):
    result = np.eye(len(matrix) + math.isqrt(len(matrix)))
    result[: len(matrix), : len(matrix)] = matrix
    return result


def divergence(predicted, true):
    p, q = (matrix / matrix.sum(axis=1, keepdims=True) for matrix in (predicted, true))
    return sum((x[x > 0] * np.log(x[x > 0] / ((p + q) / 2)[x > 0])).sum() for x in (p, q))


def area(predicted, true):
    points = [(0, 1)]
    for value in np.unique(predicted)[::-1]:
        hits = true[predicted >= value].sum()
        points.append((hits / true.sum(), hits / (predicted >= value).sum()))
    recall, precision = np.array(points).T
    return np.trapezoid(precision, recall)


def score_2(predicted, true):
    answers = [padded(matrix) for matrix in (predicted, np.ones_like(true), np.eye(len(true)))]
    d, *baseline_d = (divergence(answer, padded(true)) for answer in answers)
    u, *baseline_u = (area(answer, padded(true)) for answer in answers)
    return (max(0, 1 - d / max(baseline_d)) + max(0, (u - min(baseline_u)) / (1 - min(baseline_u)))) / 2


def block(together, ancestry):
    return np.hstack([together, ancestry, ancestry.T, 1 - together - ancestry - ancestry.T])


def score_3(predicted, true):
    none = np.zeros_like(true[0])
    answers = [predicted, (none + 1, none), (np.eye(len(none)), none)]
    r, *baselines = (np.corrcoef(block(*answer).ravel(), block(*true).ravel())[0, 1] for answer in answers)
    return max(0, 0.5 + 0.5 * (r - min(baselines)) / (1 - min(baselines)))


def random_answer(random, snvs, most_clusters):
    """Clusters that are all used, on a forest whose parents may be numbered above their children."""
    size = random.integers(1, min(snvs, most_clusters) + 1)
    clusters = random.permutation(np.append(np.arange(size), random.integers(size, size=snvs - size)))
    order = random.permutation(size)
    parents = np.full(size, -1)
    for rank in range(1, size):
        if random.random() < 0.9:
            parents[order[rank]] = order[random.integers(max(0, rank - 3), rank)]
    return clusters, parents
