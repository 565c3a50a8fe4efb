"""Fill the gaps in handwritten digits and classify them, in a scikit-learn pipeline."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline

from hopfield.sklearn import HopfieldClassifier, HopfieldImputer

images, digits = load_digits(return_X_y=True)
images[np.random.default_rng(0).random(images.shape) < 0.25] = np.nan
train, test, taught, truth = train_test_split(images, digits, random_state=0)

pipeline = make_pipeline(HopfieldImputer(), HopfieldClassifier())
search = GridSearchCV(pipeline, {"hopfieldclassifier__beta": ["auto", 0.001, 1]}, cv=3)
search.fit(train, taught)
print(search.best_params_, f"accuracy {search.score(test, truth):.1%} with 25% of pixels missing")
