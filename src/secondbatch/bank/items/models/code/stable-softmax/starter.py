def softmax(x, dim):
    