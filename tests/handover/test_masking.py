import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.text.contacts import mask_contacts

PHONES = """555-0104|555 0104|5550104|555.0104|202-555-0104|(202) 555-0104|(202)555-0104|(202)5550104|202.555.0104
202 555 0104|2025550104|202/555-0104|202 - 555 - 0104|202–555–0104|202‑555‑0104|202•555•0104|202_555_0104
+1 202 555 0104|+1 (202) 555-0104|1-202-555-0104|+12025550104|+44 20 7946 0958|+44 (0)20 7946 0958|020 7946 0958
07700 900123|(+44) 7700 900123|0044 7700 900123|06 39 98 12 34|06.39.98.12.34|+33 6 39 98 12 34|+49 30 23125 123
030/23125123|0917 555 0104|+63-917-555-0104|(02) 8555-0104|+91 98765 43210|98765-43210|+55 (11) 95550-0104
+7 495 555-01-04|8 800 555 01 04|+90 532 555 01 04|612 345 678|612.345.678|+61 491 570 156|+ 977 9855501040
０９０－５５５０－０１０４|٠٥٥٥٥٥٠١٠٤|९८७६५४३२१०|202\xa0555\xa00104|202\u200b555\u200b0104|5550-5551
1-800-555-HELP|1-800-GET-HELP|800-555-0100|(800) 555-AID1|1 800 FLOODAID"""
EMAILS = """ana@example.org|Ana.O'Neil+flood@mail.example.co.uk|ANA@EXAMPLE.ORG|josé@correo.example|иван@почта.example
ana＠example.org|ana[at]example.org|ana (at) example (dot) org|ana[at]example[dot]org|ana at example dot org
ana @ gmail.com|ana at gmail.com|ana@gmail|ana@gmail .com|ana@yahoo,com|5550104@example.org"""
KEPT = """2017-09-10|2017/09/10 13:45:00|2017-09-10T13:00:00Z|10/09/2017|9/10/17 14:30|10.09.2017 1400
Sept 10 2017 11:00|9/10 10:30 - 11:45|2016-2017|0800-1730 hrs|1,250,000 homes|1.250.000 personas|2 500 000 people
1500000 people|$1250000|€ 12 345 678
1500-2000 evacuees|10000 - 15000|12345 100th Ave|1200 14th St|1201-1299 block of Elm|Houston, TX 77002-1234
29.7604, -95.3698|29.76043 -95.36980|14.5995 120.9842|I-10 exit 768|call 911 or 311|906912345678901234|@ana19851203
@ana@example.social|shelters at example.org|meet @ example.org|https://example.org/2017/09/10/5550104?id=12345678
pic.twitter.com/a1234567b|800 PEOPLE EVACUATED|3410-3424 Ferry Rd|3900-3910 4A St|4 - 17 - 2013
M7.8 at 04:17|winds 130-156 mph"""


def listed(spellings):
    return spellings.replace("\n", "|").split("|")


@pytest.mark.parametrize(("spellings", "mask"), [(PHONES, "[phone]"), (EMAILS, "[email]")], ids=["phones", "emails"])
@pytest.mark.parametrize("frame", ["{}", "Trapped, reach me on {}.", "help ({}) now", "请联系{}谢谢", "tel:{}\nthanks"])
def test_contacts_are_masked_in_every_spelling(spellings, mask, frame):
    masked = {spelling: mask_contacts(frame.format(spelling)) for spelling in listed(spellings)}
    assert {spelling: text for spelling, text in masked.items() if text != frame.format(mask)} == {}


@pytest.mark.parametrize("frame", ["{}", "Update: {}.", "as of ({}) now"])
def test_dates_counts_and_addresses_are_left(frame):
    texts = [frame.format(kept) for kept in listed(KEPT)]
    assert list(map(mask_contacts, texts)) == texts


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("202-555-0104 14 Elm St", "[phone] 14 Elm St"),
        ("202 555 0104 3 children", "[phone] 3 children"),
        ("555-0104 2 people", "[phone] 2 people"),
        ("Elm St apt 12 202-555-0104", "Elm St apt 12 [phone]"),
        ("TX 77002 (202) 555-0104", "TX 77002 [phone]"),
        ("202-555-0104 202-555-0199", "[phone] [phone]"),
        ("09175550104 / 09175550199", "[phone] / [phone]"),
        ("9/10 555-0104 at 10:30", "9/10 [phone] at 10:30"),
        ("call 5550000", "call [phone]"),
        ("https://wa.me/12025550104 or wa.me/12025550104", "[contact link] or [contact link]"),
        ("https://example.org/?to=ana%40example.org", "[contact link]"),
        ("https://example.org/a,202-555-0104", "https://example.org/a,[phone]"),
    ],
)
def test_what_stands_next_to_a_contact_is_left(text, masked):
    assert mask_contacts(text) == masked


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789 -.()+/@aA:$", max_size=30), st.sampled_from(listed(PHONES)), st.text(max_size=20))
def test_no_neighbouring_text_unmasks_a_number(before, phone, after):
    assert phone not in mask_contacts(f"{before} or {phone} now {after}").partition(" or ")[2]
