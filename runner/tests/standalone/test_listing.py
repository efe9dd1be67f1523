"""Reading the listing of --samples-to, also when the C programs have learnt to say more."""

from perfcompat.programs.listing import read_listing


def listing_of(tmp_path, *lines):
    path = tmp_path / "listing"
    path.write_text("".join(f"{line}\n" for line in lines))
    return read_listing(path)


def test_the_other_records_add_up_to_facts(tmp_path):
    listing = listing_of(
        tmp_path,
        *('{"cpus":[1,2]}', '{"cpus":[3]}', '{"lost":5}', '{"lost":2}', '{"gaps":1}'),
        *('{"task":{"pid":1}}', '{"tid":1}', "{}"),
    )
    assert listing.facts == {"cpus": [1, 2], "lost": 7, "gaps": 1, "tasks": [{"pid": 1}]}
    assert listing.rows == [{"tid": 1}, {}]


def test_new_keys_and_new_kinds_of_line_are_tolerated(tmp_path):
    listing = listing_of(
        tmp_path, '{"tid":1,"cgroup":9}', '{"lost":5,"id":7}', '{"mmap":{"pgoff":0}}'
    )
    assert listing.rows == [{"tid": 1, "cgroup": 9}]
    assert listing.facts["lost"] == 5
