import qaviz


def Mine():
    return qaviz.load("coattention")
