"""Trains a small model with the ops of training.yaml, and again with the same in plain torch."""

from pathlib import Path

import torch

import opsmith

WIDTH = 64


def torch_snake(x, frequency):
    return x + torch.sin(frequency * x) ** 2 / frequency


def train(activation, loss_function, steps):
    """Fit a noisy wave, and return the loss at each step."""
    torch.manual_seed(0)
    x = torch.linspace(-3, 3, 1024)[:, None]
    target = torch.sin(2 * x[:, 0]) + x[:, 0] + 0.1 * torch.randn(len(x))
    hidden, last = torch.nn.Linear(1, WIDTH), torch.nn.Linear(WIDTH, 1)
    frequency = torch.ones(WIDTH, requires_grad=True)
    optimizer = torch.optim.SGD([*hidden.parameters(), *last.parameters(), frequency], lr=0.01)
    losses = []
    for _ in range(steps):
        loss = loss_function(last(activation(hidden(x), frequency))[:, 0], target, delta=0.5)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def loss_curves(steps):
    ops = opsmith.build(Path(__file__).with_name("training.yaml"))
    ours = train(ops.snake, ops.huber, steps)
    return ours, train(torch_snake, torch.nn.functional.huber_loss, steps)


def main():
    ours, theirs = loss_curves(steps=501)
    print(f"{'step':>5} {'opsmith':>10} {'torch':>10}")
    for step in range(0, len(ours), 50):
        print(f"{step:5} {ours[step]:10.6f} {theirs[step]:10.6f}")


if __name__ == "__main__":
    main()
