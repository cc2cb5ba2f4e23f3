from concurrent.futures import Future

from iris_rna.runtime.schedule import as_they_finish


def test_jobs_stay_within_the_memory_budget():
    rounds = [[]]

    def submit(size):
        rounds[-1].append(size)
        future = Future()
        future.set_result(None)
        return future

    for _ in as_they_finish([12, 6, 5, 4, 1, 1], submit, 3, lambda size: size, 10):
        rounds.append([])
    assert [sizes for sizes in rounds if sizes] == [[12, 6], [5, 4, 1], [1]]
