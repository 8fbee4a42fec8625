import pytest

from model.files.ring_file import read_ring
from spec.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        b"3,8,-2,6,1200",
        b"3\r\n8\r\n\r\n-2\r\n6\r\n1200\r\n",
        b"\xef\xbb\xbf3; 8; -2; 6; 1200\r",
        "id\n3\n8\n-2\n6\n1200\n".encode("utf-16"),
        b"[\n  3,\n  8,\n  -2,\n  6,\n  1200\n]",
        b"3 -> 8 -> -2 ->\n6 -> 1200 -> 3",
        b'"id"\n"3"\n"8"\n"-2"\n"6"\n"1200"\n',
        b'"3,8,-2,6,1200"\n',
        b"Ring of 5 nodes,,\n,,\nID,,\n3.0,,\n8.0,,\n-2.0,,\n6.0,,\n1200.0,,\n",
        b"# clockwise\n3 8 -2 6  # rack 7\n1200\n",
        b'place;Id;host\n0;3;a\n1;8;"b;c"\n2;-2;d\n3;6;e\n4;1200;f\n',
        b"host,id\nalpha,3\nbeta,8\ngamma,-2\ndelta,6\nomega,1200\n",
        b"Made 2024-05-01\nhost\tID\nn1\t3\nn2\t8\nn3\t-2\nn4\t6\nn5\t1200\n",
        b"#,id,a,b\n1,3,0,0\n2,8,0,0\n3,-2,0,0\n4,6,0,0\n5,1200,0,0\n",
        b'host, id\nrack #1, 3\n# old,7\n"b\nc",8 # best\nid,-2\nd,6\ne,1200.0\n',
        b"Our ring\nnode ids\n3\n8\n-2\n6\n1200\n",
        b"# name, id, port\n3,8,-2,6,1200\n",
    ],
)
def test_a_ring_as_people_save_it(tmp_path, content):
    (tmp_path / "ring").write_bytes(content)
    assert read_ring(tmp_path / "ring") == (3, 8, -2, 6, 1200)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "at least one process"),
        ("3\n8\nx\n5", "line 3: 'x' is not an id"),
        ("3\n8\n3", "more than once"),
        ("ring: 3,8,2\n6,5,4,1", "is not an id"),
        ("10,3\n11,8\n12,2", "or columns"),
        ("987\n1,234\n5", "or one number"),
        ('987\n"1,234"\n5', "or one number"),
        ("1.500\n2.000", "or one number"),
        ("a,b,c,d\n1,2,3,4\n5,6,7,8", "no column is headed id"),
        ("place,id\n0,3\n1,\n2,8", "line 3, '1,', has no id"),
        ("p3\n8\n2", "line 1, 'p3', is not an id"),
        ("ring\n\nnode 3\n8\n2", "line 3, 'node 3', is not an id"),
        ("id=3\n8\n2", "line 1"),
        ("id,3\nid,8", "line 1"),
        ("O\n8\n2", "line 1"),
        ("ff\n8\n2", "line 1"),
        ("NaN\n8\n2", "line 1"),
        ("3\n#N/A\n2", "line 2, '#N/A', is a spreadsheet's error"),
        ("id,host\n3,a\n#REF!,b", "line 3, '#REF!,b', has no id"),
        ("host,id\na,3\n#2,8", "line 3, '#2,8', could be a row or a comment"),
        ("alpha,3\nhost,id\nzeta,8", "line 1, 'alpha,3', is above the heading"),
        ("n3\nid\n8", "line 1, 'n3', is above the heading"),
        ("host,port\nalpha,3\nbeta,8", "line 2"),
        ("host,id\na,1,234\nb,5", "line 2, 'a,1,234', has more cells"),
        ("host,id\na,3 8", "not one id"),
        ("id,id\n1,3", "more than one column"),
        ('id,host\n3,"a\n8,b\n2,c', "unexpected end"),
        ("id a b c\n1 2 3 4\n5 6 7 8", "line 1, 'id a b c', heads a table"),
    ],
)
def test_a_doubtful_file_is_refused(tmp_path, content, cause):
    (tmp_path / "ring").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_ring(tmp_path / "ring")


def test_run_reads_one(cli, tmp_path):
    (tmp_path / "ring").write_text("\n".join(map(str, range(1000))))
    report = cli("run", "--ring-file", tmp_path / "ring", "--json").json
    assert (report["leader"], report["messages"]["total"]) == (999, 2999)


@pytest.mark.parametrize(
    "text", ["[[1, 2], [3, 4]]", "(1, 5001)\n(2, 5002)\n(3, 5003)", "[1,2,3]\n[4,5,6]"]
)
def test_several_lists_are_not_run_as_one_ring(tmp_path, text):
    (tmp_path / "ring.txt").write_text(text)
    with pytest.raises(InputError):
        read_ring(tmp_path / "ring.txt")
