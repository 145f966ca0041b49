"""Peeling off leaves: a leaf's entry on the Hessian's diagonal is the same in every row."""

import math
from collections import Counter

import torch
from torch import Tensor

from dagbench.methods.diffan.network import Derivatives, pick

VOTING_TIMES = (0, 0.33, 0.66, 0.99)  # t / T
FIRST_SHARE = 1 / 6  # of the rows, on which every node is measured before a favourite is chosen
LATER_SHARE = 1 / 20  # of the rows, after each of which the nodes that can no longer win are dropped


def causal_orders(X: Tensor, weights: list[Tensor], masking: bool, residue_sign: int) -> list[list[int]]:
    """Return each fit's order of the nodes, causes first, from (B, n, d) rows.

    Each diffusion time votes for the node whose entry on the Hessian's diagonal varies least. The winner is a leaf, and
    is removed. With a `residue_sign` of 0, the Hessian is not corrected for the removed leaves.
    """
    B, n, d = X.shape
    remaining = [list(range(d)) for _ in range(B)]
    leaves: list[list[int]] = [[] for _ in range(B)]
    # For each time, d eps_j / d x_j as last measured on each row
    latest = {time: X.new_full((B, d, n), torch.nan) for time in VOTING_TIMES}
    for _ in range(d - 1):
        active, removed = (torch.tensor(nodes, dtype=torch.long, device=X.device) for nodes in (remaining, leaves))
        x = X.scatter(2, removed[:, None].expand(B, n, -1), 0) if masking else X  # masking zeroes the removed columns
        ballots: list[list[int]] = [[] for _ in range(B)]  # each fit's votes so far
        for time in VOTING_TIMES:
            derivatives = Derivatives(torch.cat([x, x.new_full((B, n, 1), time)], 2), weights)
            residue = X.new_zeros(B, d, n)
            if residue_sign and removed.numel():
                residue.scatter_(1, active[:, :, None].expand(-1, -1, n), derivatives.residue(removed, active))
            diagonal = Diagonal(derivatives, residue_sign * residue, latest[time])
            if time == VOTING_TIMES[-1]:  # comparing just the nodes with a vote is cheap, and may spare the last vote
                best_on_ballot = diagonal.steadiest(active.new_tensor(ballots))
                if last_vote_changes_nothing(ballots, best_on_ballot):
                    break
            for ballot, vote in zip(ballots, diagonal.steadiest(active)):
                ballot.append(vote)
            if all(map(is_decided, ballots)):
                break
        for b, ballot in enumerate(ballots):
            leaves[b].append(winner(ballot))
            remaining[b].remove(winner(ballot))
    return [root + peeled[::-1] for root, peeled in zip(remaining, leaves)]


class Diagonal:
    """The (B, d, n) diagonal of the Hessian in one vote, measured on no more rows than the vote needs.

    An entry is d eps_j / d x_j, which is costly, plus the residue. `jacobian` starts with the values from earlier
    leaves, or NaN. They say which rows to measure first, and are overwritten in place, but they decide nothing.
    """

    def __init__(self, derivatives: Derivatives, residue: Tensor, jacobian: Tensor) -> None:
        self.derivatives, self.residue, self.jacobian = derivatives, residue, jacobian
        guess = jacobian + residue
        # Each node's rows, those likely to be furthest from its mean first.
        self.row_order = (guess - guess.mean(2, keepdim=True)).abs().argsort(dim=2, descending=True, stable=True)

    def steadiest(self, nodes: Tensor) -> list[int]:
        """Return, for each fit, which of its (B, k) nodes has the entry that varies least over the rows.

        A sum of squares only grows with further rows, so a rival is out once its sum passes the favourite's total.
        """
        n = self.row_order.shape[2]
        measured = n if pick(self.jacobian, nodes).isnan().any() else math.ceil(FIRST_SHARE * n)
        self.measure(nodes, 0, measured)
        # The favourite is chosen with stale values for the other rows. Where there are none, all rows are measured.
        favourite, rivals = nodes.gather(1, self.sums_of_squares(nodes, n).argsort(1)).tensor_split([1], 1)
        self.measure(favourite, measured, n)
        favourite_total = self.sums_of_squares(favourite, n)
        while rivals.numel():
            so_far, places = self.sums_of_squares(rivals, measured).sort(1)
            still_in = int((so_far <= favourite_total).sum(1).max())  # in the fit that has the most
            rivals = rivals.gather(1, places[:, :still_in])
            if measured == n:
                break
            start, measured = measured, min(n, measured + math.ceil(LATER_SHARE * n))
            self.measure(rivals, start, measured)
        finalists = torch.cat([favourite, rivals], 1).sort(1).values
        return finalists.gather(1, self.sums_of_squares(finalists, n).argmin(1, keepdim=True)).flatten().tolist()

    def measure(self, nodes: Tensor, start: int, stop: int) -> None:
        """Store d eps_j / d x_j in `jacobian` for the (B, k) nodes j, at the rows `start:stop` of each one's order."""
        rows = pick(self.row_order, nodes)[:, :, start:stop]
        if rows.numel():
            node_of_entry = nodes[:, :, None].expand_as(rows).flatten(1)
            entries = self.derivatives.diagonal(rows.flatten(1), node_of_entry)
            self.jacobian.flatten(1).scatter_(1, node_of_entry * self.row_order.shape[2] + rows.flatten(1), entries)

    def sums_of_squares(self, nodes: Tensor, count: int) -> Tensor:
        """Return the (B, k) sums of squared deviations of the nodes' Hessian entries, over their first `count` rows."""
        entries = pick(self.jacobian, nodes) + pick(self.residue, nodes)  # the residue corrects for removed leaves
        entries = entries.gather(2, pick(self.row_order, nodes)[:, :, :count])
        return (entries - entries.mean(2, keepdim=True)).square().sum(2).nan_to_num(torch.inf)


def last_vote_changes_nothing(ballots: list[list[int]], best_on_ballot: list[int]) -> bool:
    """Return whether each ballot's leader wins, however the last vote goes.

    That vote goes to the best of the nodes on the ballot, or else to a new node, which cannot win with one vote.
    """
    return all(winner([*ballot, vote]) == winner(ballot) for ballot, vote in zip(ballots, best_on_ballot))


def winner(ballot: list[int]) -> int:
    """Return the commonest vote, or the earliest of several."""
    return Counter(ballot).most_common(1)[0][0]


def is_decided(ballot: list[int]) -> bool:
    """Return whether the votes still to come could not change the winner, even if they all went to one rival."""
    to_come = len(VOTING_TIMES) - len(ballot)
    return all(winner(ballot + [rival] * to_come) == winner(ballot) for rival in {*ballot, -1})  # -1 is a new node
