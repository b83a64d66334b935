"""Tune a scikit-learn pipeline with an evolution strategy, and score it on held-out rows."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from qsift import es

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)

space = {
    "svc__C": es.Real(1e-2, 1e3, log=True),
    "svc__gamma": es.Real(1e-5, 1, log=True),
    "svc__kernel": ["rbf", "sigmoid"],
}
pipeline = make_pipeline(StandardScaler(), SVC())
search = es.EvolutionSearchCV(pipeline, space, n_iter=40, cv=3, random_state=0)
search.fit(X_train, y_train)

print("Best parameters:", search.best_params_)
# The best of many cross-validated scores is optimistic, so the held-out one is the one to quote.
print(f"Cross-validated accuracy: {search.best_score_:.3f}")
print(f"Held-out accuracy: {search.score(X_test, y_test):.3f}")
