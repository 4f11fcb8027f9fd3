"""The loops of ops.yaml in plain Python, for Numba to compile. Axis 0 of an array is the batch."""

import math
from typing import Any

import numpy as np


def rolling_mean(x: Any, window: int) -> Any:
    rows, n = x.shape
    y = np.empty((rows, n - window + 1), x.dtype)
    for r in range(rows):
        total = 0.0
        for i in range(n):
            total += x[r, i]
            if i >= window - 1:
                y[r, i - window + 1] = total / window
                total -= x[r, i - window + 1]
    return y


def rolling_max(x: Any, window: int) -> Any:
    rows, n = x.shape
    y = np.empty((rows, n - window + 1), x.dtype)
    for r in range(rows):
        for i in range(n - window + 1):
            top = x[r, i]
            for j in range(1, window):
                top = max(top, x[r, i + j])
            y[r, i] = top
    return y


def backtest(price: Any, signal: Any, stop: float) -> Any:
    rows, n = price.shape
    equity = np.empty_like(price)
    for r in range(rows):
        cash, shares, peak = 1.0, 0.0, 0.0
        for i in range(n):
            if shares > 0:
                peak = max(peak, price[r, i])
                if price[r, i] < peak * (1 - stop):
                    cash = shares * price[r, i]
                    shares = 0.0
            elif signal[r, i] > 0:
                shares = cash / price[r, i]
                cash = 0.0
                peak = price[r, i]
            equity[r, i] = cash + shares * price[r, i]
    return equity


def time_warp(a: Any, b: Any) -> Any:
    (rows, n), m = a.shape, b.shape[1]
    result = np.empty(rows, a.dtype)
    for r in range(rows):
        cost = np.zeros((n + 1, m + 1), a.dtype)
        for i in range(1, n + 1):
            cost[i, 0] = np.inf
        for j in range(1, m + 1):
            cost[0, j] = np.inf
        for i in range(n):
            for j in range(m):
                best = min(cost[i, j], min(cost[i, j + 1], cost[i + 1, j]))
                cost[i + 1, j + 1] = (a[r, i] - b[r, j]) ** 2 + best
        result[r] = math.sqrt(cost[n, m])
    return result


def filter5(image: Any, weights: Any) -> Any:
    rows, h, w = image.shape
    y = np.empty((rows, h - 4, w - 4), image.dtype)
    for r in range(rows):
        for i in range(h - 4):
            for j in range(w - 4):
                total = image.dtype.type(0)
                for p in range(5):
                    for q in range(5):
                        total += image[r, i + p, j + q] * weights[p, q]
                y[r, i, j] = total
    return y


def distances(a: Any, b: Any) -> Any:
    (rows, n, d), m = a.shape, b.shape[1]
    y = np.empty((rows, n, m), a.dtype)
    for r in range(rows):
        for i in range(n):
            for j in range(m):
                total = a.dtype.type(0)
                for k in range(d):
                    total += (a[r, i, k] - b[r, j, k]) ** 2
                y[r, i, j] = math.sqrt(total)
    return y


def cholesky(a: Any) -> Any:
    rows, k, _ = a.shape
    lower = np.zeros_like(a)
    for r in range(rows):
        for i in range(k):
            for j in range(i + 1):
                rest = a[r, i, j]
                for p in range(j):
                    rest -= lower[r, i, p] * lower[r, j, p]
                lower[r, i, j] = math.sqrt(rest) if i == j else rest / lower[r, j, j]
    return lower


def recurrence(x: Any) -> Any:
    rows, n = x.shape
    y = np.empty_like(x)
    half = x.dtype.type(0.5)  # Numba would widen float32 that meets a Python float
    for r in range(rows):
        s = x.dtype.type(0)
        for i in range(n):
            s = math.tanh(x[r, i] + half * s)
            y[r, i] = s
    return y
