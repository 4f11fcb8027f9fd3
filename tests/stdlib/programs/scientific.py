"""Runs scikit-learn and SciPy on tensors and on NumPy arrays, and compares the results."""

import numpy as np
import sklearn
from scipy import fft, special, stats
from scipy.cluster import vq
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import opsmith

CLIENTS = {
    "PCA": lambda x, y: PCA(3, svd_solver="full").fit_transform(x),
    "PCA by covariance": lambda x, y: PCA(3, svd_solver="covariance_eigh").fit(x).transform(x),
    "LDA classes": lambda x, y: LinearDiscriminantAnalysis().fit(x, y).predict(x),
    "LDA probabilities": lambda x, y: LinearDiscriminantAnalysis().fit(x, y).predict_proba(x),
    "logsumexp": lambda x, y: special.logsumexp(x, axis=1),
    "softmax": lambda x, y: special.softmax(x, axis=0),
    "rfft": lambda x, y: fft.rfft(x),
    "zscore": lambda x, y: stats.zscore(x),
    "skew": lambda x, y: stats.skew(x),
    "t-test": lambda x, y: stats.ttest_ind(x[:40, ...], x[40:, ...]).pvalue,
    "whiten": lambda x, y: vq.whiten(x),
}

rng = np.random.default_rng(0)
labels = rng.integers(0, 3, 90)
points = rng.normal(size=(90, 5)) + labels[:, None] * np.arange(5)
for name, client in CLIENTS.items():
    want = client(points, labels)
    with sklearn.config_context(array_api_dispatch=True):
        got = client(opsmith.asarray(points), opsmith.asarray(labels))
    assert isinstance(got, opsmith.Tensor), name
    np.testing.assert_allclose(np.asarray(got), want, rtol=1e-9, atol=1e-12, err_msg=name)
