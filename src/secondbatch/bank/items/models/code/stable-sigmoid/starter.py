def sigmoid(x):
    