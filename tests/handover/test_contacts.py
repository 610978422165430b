from engine.handover.export import shown_author
from engine.post import Post


def test_a_link_or_a_long_id_does_not_make_a_contact_an_account():
    assert shown_author(Post("7", "help", author="+1 713 555 0123", link="https://example.org/7")) == "[phone]"
    assert shown_author(Post("20240914120000123", "help", author="ana@example.org")) == "[email]"
