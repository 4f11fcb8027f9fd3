"""Fits a GARCH(1, 1) model of volatility by maximum likelihood: `python examples/garch.py`.

The data are Google's daily prices from 2004 to 2008, from Matplotlib's sample data. It also needs
SciPy. The likelihood is the loop of the textbooks, and its gradient is derived from that loop.
"""

import math

import numpy as np
from matplotlib.cbook import get_sample_data
from scipy.optimize import minimize

import opsmith


@opsmith.op("(3),(n)", dtypes="float64")
def surprise(theta, returns):
    """The negative log-likelihood of the returns, for each day."""
    omega, alpha, beta = theta
    variance, total = returns.var(), 0.0
    for r in returns:
        total += math.log(2 * math.pi * variance) + r * r / variance
        variance = omega + alpha * r * r + beta * variance
    return total / (2 * len(returns))


def daily_returns() -> np.ndarray:
    """In percent, less their mean."""
    prices = get_sample_data("goog.npz")["price_data"]["adj_close"]
    returns = 100 * np.diff(np.log(prices))
    return returns - returns.mean()


def fit(returns: np.ndarray) -> np.ndarray:
    best = minimize(
        lambda theta: surprise.value_and_grad(theta, returns, wrt="theta"),
        x0=[0.5, 0.1, 0.8],
        jac=True,
        bounds=[(1e-6, None), (0, 1), (0, 1)],
        tol=1e-12,
    )
    return best.x


if __name__ == "__main__":
    returns = daily_returns()
    omega, alpha, beta = fit(returns)
    print(f"{len(returns)} days: omega = {omega:.4f}, alpha = {alpha:.4f}, beta = {beta:.4f}")
    # The op broadcasts, so a profile of the likelihood is one call.
    betas = beta + np.linspace(-0.01, 0.01, 5)
    profile = surprise(np.column_stack([[omega] * 5, [alpha] * 5, betas]), returns)
    for value, loss in zip(betas, profile * len(returns)):
        print(f"  beta = {value:.4f}: log-likelihood {-loss:.2f}")
