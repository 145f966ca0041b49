"""Peeling off leaves: a leaf's entry on the Hessian's diagonal is the same in every row."""

from collections import Counter
from collections.abc import Callable

import torch
from torch import Tensor

from dagbench.methods.diffan.network import Hessian

VOTING_TIMES = (0, 0.33, 0.66, 0.99)  # t / T


def causal_orders(X: Tensor, hessian_at: Callable[[Tensor, Tensor], Hessian], masking: bool) -> list[list[int]]:
    """`hessian_at` takes the network's inputs and the (B, r) leaves so far."""
    B, n, d = X.shape
    left = [list(range(d)) for _ in range(B)]
    leaves: list[list[int]] = [[] for _ in range(B)]
    latest = {time: (X, torch.zeros_like(X)) for time in VOTING_TIMES}  # the rows, and the entries last found at them
    for _ in range(d - 1):
        active, removed = (torch.tensor(nodes, dtype=torch.long, device=X.device) for nodes in (left, leaves))
        ballots: list[list[int]] = [[] for _ in range(B)]
        for time in VOTING_TIMES:
            x, entries = latest[time] = extreme_rows_first(*latest[time], active)
            x = x.scatter(2, removed[:, None].expand(B, n, -1), 0) if masking else x
            hessian = hessian_at(torch.cat([x, x.new_full((B, n, 1), time)], 2), removed)
            for ballot, vote in zip(ballots, steadiest(hessian, active, entries)):
                ballot.append(vote)
            if all(map(is_decided, ballots)):
                break
        for b, ballot in enumerate(ballots):
            leaves[b].append(winner(ballot))
            left[b].remove(winner(ballot))
    return [root + peeled[::-1] for root, peeled in zip(left, leaves)]


def steadiest(hessian: Hessian, active: Tensor, entries: Tensor) -> list[int]:
    """Each fit's active node whose entry varies least. Its last (B, n, d) `entries` pick a favourite, and are updated.

    A sum of squares only grows with further rows, so a rival is out as soon as its sum passes the favourite's total.
    """
    B, n, _ = entries.shape

    def measure(nodes: Tensor, start: int) -> int:
        rows = slice(start, min(n, start + hessian.rows_at_once(nodes.shape[1])))
        found = hessian.diagonal(rows, nodes)
        entries[:, rows].scatter_(2, nodes[:, None].expand_as(found), found)
        return rows.stop

    at_first = active.shape[1] if hessian.removed.numel() else 1  # a second pass would work out the residue again
    favourites, rivals = active.gather(1, squares(entries, active).argsort(1)).tensor_split([at_first], 1)
    done = 0
    while done < n:
        done = measure(favourites, done)
    bound, done = squares(entries, favourites).amin(1, keepdim=True), 0
    while done < n and rivals.numel():
        done = measure(rivals, done)
        so_far, places = squares(entries[:, :done], rivals).sort(1)
        rivals = rivals.gather(1, places[:, : (so_far <= bound).sum(1).max()])
    finalists = torch.cat([favourites, rivals], 1).sort(1).values
    return finalists.gather(1, squares(entries, finalists).argmin(1, keepdim=True)).view(B).tolist()


def deviations(entries: Tensor, nodes: Tensor) -> Tensor:
    own = entries.take_along_dim(nodes[:, None], 2)
    return (own - own.mean(1, keepdim=True)).square()


def squares(entries: Tensor, nodes: Tensor) -> Tensor:
    """(B, nodes) sums of squared deviations over the rows."""
    return deviations(entries, nodes).sum(1).nan_to_num(torch.inf)


def extreme_rows_first(X: Tensor, entries: Tensor, active: Tensor) -> tuple[Tensor, Tensor]:
    """Those that last added most to the sums of squares are likely to again, and so put rivals out soonest."""
    spread = deviations(entries, active)
    rows = (spread / spread.sum(1, keepdim=True)).nansum(2, keepdim=True).argsort(1, descending=True)
    return X.take_along_dim(rows, 1), entries.take_along_dim(rows, 1)


def winner(ballot: list[int]) -> int:
    """The commonest vote; of several, the earliest."""
    return Counter(ballot).most_common(1)[0][0]


def is_decided(ballot: list[int]) -> bool:
    """Whether the votes still to come could not change the winner, even if they all went to one rival."""
    to_come = len(VOTING_TIMES) - len(ballot)
    return all(winner(ballot + [rival] * to_come) == winner(ballot) for rival in {*ballot, -1})
