"""Choose a network for the wine data, fit it, and test it on rows that the choice never saw."""

from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

from qsift import archsel

wine = load_wine(as_frame=True)
labels = wine.target_names[wine.target]
X, X_new, y, y_new = train_test_split(wine.data, labels, stratify=labels, random_state=0)

choice = archsel.select_architecture(X, y, hidden=[1, 2, 4, 8, (8, 4)], n_init=20, seed=0)
columns = ["hidden", "parameters", "accuracy", "expected_ones", "tied", "one_shot_chance"]
print(choice.table[columns].round(3).to_string(index=False))
print("Chosen:", choice.best, *choice.notes)

model = choice.fit(X, y)
print(f"Accuracy on new rows: {model.score(X_new, y_new):.1%}")
