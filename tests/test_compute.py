from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

import phasebrush as pb
from phasebrush.synthetic.strokes import strokes_from
from phasebrush.synthetic.weld import weld_field


def test_a_model_has_the_same_bits_on_every_thread_and_leaves_blas_as_it_was():
    weld = weld_field((240, 320), 1)
    strokes = strokes_from(weld.two_class)

    def model_id(_=None):
        return pb.train([weld.pixels], [strokes]).id

    before = {library["filepath"]: library["num_threads"] for library in threadpool_info()}
    expected = model_id()
    with ThreadPoolExecutor(2) as threads:
        assert set(threads.map(model_id, range(6))) == {expected}
    after = {library["filepath"]: library["num_threads"] for library in threadpool_info()}
    assert before.items() <= after.items()
