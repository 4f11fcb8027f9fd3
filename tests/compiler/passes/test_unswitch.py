import numpy as np
from support.passes import After, numbers, text

from opsmith.codegen.transforms.unswitch import unswitch

X = numbers(5)


def test_an_expensive_arm_gets_a_map_of_its_own():
    split = After([unswitch], "(x, *, smooth=True)", "tanh(x) if smooth else x")
    assert split.text == text("""
        if smooth:
            map i in 0..count:
                result[i] = tanh(x[i])
        else:
            map i in 0..count:
                result[i] = x[i]
    """)
    split.gives(np.tanh(X), X, rtol=1e-15)
    split.gives(X, X, smooth=False)


def test_cheap_arms_stay_in_one_map():
    kept = After([unswitch], "(x, *, negates=True)", "-x if negates else x")
    assert kept.text == kept.before
    kept.gives(-X, X)
