import numpy as np
import pytest

from iris_rna import ReadRules, read_duplexes


class Bench:
    """Simulates reads of a random RNA, and writes files for them."""

    def __init__(self, folder):
        self.folder, self.random = folder, np.random.default_rng(0)
        self.bases = self.letters(8000)
        self.fasta = self.write_fasta(rna=self.bases)

    def letters(self, count):
        return "".join(self.random.choice(list("ACGT"), count))

    def write_fasta(self, **rnas):
        path = self.folder / f"{'-'.join(rnas)}.fa"
        path.write_text("".join(f">{name}\n{bases}\n" for name, bases in rnas.items()))
        return path

    def fastq(self, reads, name="reads.fq", titles=None):
        titles = titles or [f"r{number}" for number in range(len(reads))]
        records = zip(titles, reads, strict=True)
        path = self.folder / name
        path.write_text("".join(f"@{t}\n{read}\n+\n{'I' * len(read)}\n" for t, read in records))
        return path

    def with_errors(self, read):
        wrong = self.random.random(len(read)) < 0.01
        return "".join(
            "CGTA"["ACGT".index(b)] if w else b for b, w in zip(read, wrong, strict=True)
        )

    def ligations(self, count, arms=(20, 40), *, within=8000, deletion=False, added=""):
        """Reads and their arms. Every second read is ligated backward."""
        reads, ends = [], []
        for number in range(count):
            one, other = self.random.integers(arms[0], arms[1] + 1, 2)
            gap = self.random.integers(10, within // 2)
            start = self.random.integers(within - one - gap - other)
            a, b, c, d = np.cumsum([start, one, gap, other])
            first, second = (self.bases[a:b], self.bases[c:d])[:: -1 if number % 2 else 1]
            if deletion:
                at = self.random.integers(1, len(first) - 1)
                first = first[:at] + first[at + 1 :]
            reads.append(first + added + second)
            ends.append((a, b, c, d))
        return reads, np.array(ends)

    def read(self, files, fasta=None, **options):
        rules = options.pop("rules", ReadRules(keep_piles=True))
        return read_duplexes(files, fasta or self.fasta, rules=rules, threads=1, **options)

    @staticmethod
    def recall(library, ends, name="rna"):
        """The lower of the two orders' recalls. Under 1% of the rows may be false."""
        close = np.abs(ends[:, None] - library.duplexes(name).arms).max(axis=2) <= 6
        assert close.any(axis=0).mean() > 0.99
        return min(close[order::2].any(axis=1).mean() for order in (0, 1))


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
