import pytest

from engine.handover.export import shown_author
from engine.text.contacts import mask_contacts
from engine.post import Post


@pytest.mark.parametrize("text", ["call 21.5551234", "her number is 07/12 345678", "mom's number 450-1200"])
def test_after_an_invitation_even_what_looks_like_a_figure_is_a_phone(text):
    assert not any(map(str.isdigit, mask_contacts(text)))


def test_a_link_or_a_long_id_does_not_make_a_contact_an_account():
    assert shown_author(Post("7", "help", author="+1 713 555 0123", link="https://example.org/7")) == "[phone]"
    assert shown_author(Post("20240914120000123", "help", author="ana@example.org")) == "[email]"
