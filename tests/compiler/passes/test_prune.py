from support.passes import After, numbers, text


def test_an_unused_row_goes_but_the_check_of_an_unused_index_stays():
    pruned = After("prune", "(x[n])", "unused = sum(exp(x))\nkept = x[3]\nreturn sum(x)")
    assert "exp" in pruned.before
    assert pruned.text == text("""
        check 0 <= 3 < n, 'index out of range in x[3], at line 6'
        map i in 0..n:
            reduce sum: float64 = sum(x[i])
        result[0] = sum
    """)
    x = numbers(2, 5)
    pruned.gives(x.sum(axis=1), x)


def test_a_variable_stays_if_a_later_iteration_needs_it():
    formula = """
        s = t = u = 0.0
        for i in range(n):
            s, t, u = t, t + x[i], u + s
        return s
    """
    pruned = After("prune", "(x[n])", formula)
    assert pruned.text == text("""
        var s: float64 = 0.0
        var t: float64 = 0.0
        for i in 0..n:
            next s = t
            next t = t + x[i]
        result[0] = s
    """)
    x = numbers(2, 5)
    pruned.gives(x[:, :-1].sum(axis=1), x)
