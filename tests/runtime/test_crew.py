import threading

import pytest

from iris_rna.runtime.crew import Crew


@pytest.mark.parametrize("size", [1, 2, 5])
def test_nested_work_comes_back_in_order_on_no_more_threads(size):
    crew, threads = Crew(size), set()

    def row(number):
        threads.add(threading.get_ident())
        return crew.in_parts(lambda part: list(range(number))[part], number, 3)

    assert [[n for part in parts for n in part] for parts in crew.map(row, range(30))] == [
        list(range(number)) for number in range(30)
    ]
    assert len(threads) <= size


def test_the_caller_does_what_a_busy_thread_has_not_begun():
    crew, released = Crew(2), threading.Event()
    busy, waiting = crew.aside(released.wait), crew.aside(threading.get_ident)
    assert waiting() == threading.get_ident()
    released.set()
    assert busy()


@pytest.mark.parametrize("size", [1, 3])
def test_an_error_reaches_the_caller(size):
    with pytest.raises(ZeroDivisionError):
        Crew(size).map(lambda number: 1 / number, range(4))
