"""Names one derivative of an op. The runtime imports this, so it imports nothing."""

from typing import NamedTuple

Places = tuple[int, ...]  # among an op's inputs, in rising order; each is a float for some T


class Derivative(NamedTuple):
    """The op's derivative along each of `directions` in turn, and then maybe its gradient.

    Mixed derivatives commute, so these are all that there are: a derivative of one of them, in
    either mode, is a sum of others.

    It is compiled as an op of its own, with the op's parameters, in which halves are float32.

    - It takes a cotangent for each float result, unless `wrt` is None; then the op's inputs; then
      a tangent for each place in each direction.
    - It gives the op's float results if `with_values`; then the gradient of each of `wrt` or, if
      that is None, the derivative of each float result.
    - If some inputs are `shared`, it takes many rows. Every operand then has one more dimension of
      its own, in front, except those inputs, their tangents and their gradients, which are sums.
    """

    wrt: Places | None = None
    directions: tuple[Places, ...] = ()
    shared: Places = ()
    with_values: bool = False

    @property
    def order(self) -> int:
        return len(self.directions) + (self.wrt is not None)

    @property
    def kind(self) -> str:
        """Its op is called `<op>.<kind>`."""
        order = len(self.directions)
        if self.wrt is None:
            kind = "jvp" if order == 1 else f"jvp{order}"
        else:
            kind = "vjp" if not order else "hvp" if order == 1 else f"hvp{order}"
        return "rows_" * bool(self.shared) + "value_and_" * self.with_values + kind
