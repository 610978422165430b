import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.text.contacts import has_phone, mask_contacts
from engine.text.safety import one_line

PHONES = """555-0104|555 0104|5550104|555.0104|202-555-0104|(202) 555-0104|(202)555-0104|(202)5550104|202.555.0104
202 555 0104|2025550104|202/555-0104|202 - 555 - 0104|202–555–0104|202‑555‑0104|202•555•0104|202_555_0104
+1 202 555 0104|+1 (202) 555-0104|1-202-555-0104|+12025550104|+44 20 7946 0958|+44 (0)20 7946 0958|020 7946 0958
07700 900123|(+44) 7700 900123|0044 7700 900123|06 39 98 12 34|06.39.98.12.34|+33 6 39 98 12 34|+49 30 23125 123
030/23125123|0917 555 0104|+63-917-555-0104|(02) 8555-0104|+91 98765 43210|98765-43210|+55 (11) 95550-0104
+7 495 555-01-04|8 800 555 01 04|+90 532 555 01 04|612 345 678|612.345.678|+61 491 570 156|+ 977 9855501040
０９０－５５５０－０１０４|٠٥٥٥٥٥٠١٠٤|९८७६५४३२१०|202\xa0555\xa00104|202\u200b555\u200b0104|5550-5551
1-800-555-HELP|1-800-GET-HELP|800-555-0100|(800) 555-AID1|1 800 FLOODAID
713,555,0142|713, 555, 0142|612 345 000|98765,43210|0917,555,0104|713  555  0142|713--555--0142|713~555~0142
7 1 3 5 5 5 0 1 4 2|5️⃣5️⃣5️⃣0️⃣1️⃣4️⃣2️⃣|7️⃣1️⃣3️⃣ 5️⃣5️⃣5️⃣ 0️⃣1️⃣4️⃣2️⃣|⑤⑤⑤-⓪①④②|𝟕𝟏𝟑 𝟓𝟓𝟓 𝟎𝟏𝟒𝟐
۰۹۱۲ ۵۵۵ ۰۱۰۴|০১৭৫৫-৫৫০১০৪|๐๘๑ ๕๕๕ ๐๑๐๔|０３ー５５５０ー０１０４|138 5550 0104|9555 0104|3755-0104|22 55 01 04
37 55 51 24|91 555 01 04|55 5550 0104|11 95550-0104|(11) 5550-0104|0300-5550104|0300 555 01 04|0194-2555010
0803 555 0104|+234 803 555 0104|0712 555 104|+254 712 555 104|010-5550-0104|+62 8125 5501 040|0812-5550-1040
0412 555 104|1800 555 104|070-555 01 04|079 555 01 04|06-55501040|0535/55010|8 (495) 555-01-04|+509 3755 0104
+65 9555 0104|+45 22 55 01 04|+54 9 11 5550-0104|+81 3-5550-0104|011 44 20 7946 0958|+682 55 104|333 5550104"""
EMAILS = """ana@example.org|Ana.O'Neil+flood@mail.example.co.uk|ANA@EXAMPLE.ORG|josé@correo.example|иван@почта.example
ana＠example.org|ana[at]example.org|ana (at) example (dot) org|ana[at]example[dot]org|ana at example dot org
ana @ gmail.com|ana at gmail.com|ana@gmail|ana@gmail .com|ana@yahoo,com|5550104@example.org
ana @ example.org|ana@ example.org|ana.diaz @ mail.example.co.uk"""
KEPT = """2017-09-10|2017/09/10 13:45:00|2017-09-10T13:00:00Z|10/09/2017|9/10/17 14:30|10.09.2017 1400
Sept 10 2017 11:00|9/10 10:30 - 11:45|2016-2017|0800-1730 hrs|1,250,000 homes|1.250.000 personas|2 500 000 people
1500000 people|$1250000|€ 12 345 678
1500-2000 evacuees|10000 - 15000|12345 100th Ave|1200 14th St|1201-1299 block of Elm|Houston, TX 77002-1234
29.7604, -95.3698|29.76043 -95.36980|14.5995 120.9842|I-10 exit 768|call 911 or 311|906912345678901234|@ana19851203
@ana@example.social|shelters at example.org|meet @ example.org|https://example.org/2017/09/10/5550104?id=12345678
pic.twitter.com/a1234567b|800 PEOPLE EVACUATED|3410-3424 Ferry Rd|3900-3910 4A St|4 - 17 - 2013
M7.8 at 04:17|winds 130-156 mph
10235 101 Street|10235 101A Ave NW|Apt 204 12500 Elm St|Unit 1204 350 5 Ave|204 12500 Elm St|123-45 678 St
Flat 12 1450 High Road|house number 10235 101 Street|PO Box 12345 77028|Highway 6 12500|Suite 1200 1001 Fannin
TX 77028 12 people|MA 02134 12 people|Houston 77028 12 people|zip 77028 150|TX 77028 12500 Elm St
PIN 190001 25 families|Mumbai 400 001 12 people|pin code: 400 001 12|〒123-4567|〒１２３－４５６７|郵便番号 100-0001
CEP 01310-100|Santa Maria RS 97015-513|postcode 1000-001|75011 12 personnes|kids aged 2 4 7 10 12|ages 34 36 61 70
children 2 4 7 10 12|12 14 15 17|34 31 7 5 2|edades: 45 40 22 18|ages 2/4/7/10/12|34 36 61 70 years old
GPS 29.760 -95.369|29.76 -95.37|-3.3 100.6|29,760432 -95,369801|+29.7604 -095.3698|29.76043210123,-95.36980123456
N 29 45.600 W 095 22.140|29 45 36.5 N 95 22 08.4 W|294536N 0952208W|29°45'36"N 95°22'08"W|GPS 29 45 36 -95 22 08
N 18 34. 043 w 72 18. 66|15R 271234 3294567|UTM 15 N 271234 3294567|271234mE 3294567mN|northing 3294567
15R TN 7123 9456|15RTN7123494567|USNG 15R TN 71234 94567|TQ 3003 8038|TQ30038038|NN 16667 71283|SU 123 456
grid ref SO 5123 4012|76X6QJ6J+5C|8FVC2222+22 12500 Elm St|18 / 09 / 2014|06 09 2014|2014-249|1030-1050 hrs
2010 2011 2014|Rs 2500000|Rs. 12,50,000|2,24,000 acres|R$ 1.250.300,50|1 234 567 people|12 345 678 euros
250 500 000 people|1234567 people|1250-1375 homes|7.095 7.119|192.168.1.1|ticket 4471229|Ticket #4471-2290
case number 2017-0045123|case 20170045123|ref: 0012345678|Ref no. AB-1234567|FEMA registration number 123456789
claim # 4471 2290 18|incident no 170830123|order id: 5550142|protocolo 2013004512|tweet id 12345678901
WF-20131013-41255|IBAN DE89 3704 0044 0532 0130 00|acct 1753-17506954-3|call 911 12500 Elm St
last contact 2017-09-10 14:30|text: 10235 101 Street|donate @ example.org|map @ example.org/flood
10235 - 101 Street|204-10235 101 Ave|#204 12500 Elm|4521 1200 South|12500 FM 1960 77070|address: 12500 1960
Hauptstr. 112 53474 Ahrweiler|Rua Augusta 1500 01305-100|H.No 12-3-456/78|between 2500-3750|population 2345678
20170830 1430|1441/2/28|29/ 2/ 1441|confirmation number 88123456|give 100, 300, 500, 1000"""
# What stands between « and » is a phone number, and nothing else is.
MIXED = """Trapped at 10235 101 Street, kids aged 2 4 7 10 12, GPS 29.760 -95.369, call «713-555-0142»
«202-555-0104» 14 Elm St|«202 555 0104» 3 children|«555-0104» 2 people|Elm St apt 12 «202-555-0104»
TX 77002 «(202) 555-0104»|«202-555-0104» «202-555-0199»|«09175550104» / «09175550199»|9/10 «555-0104» at 10:30
call «5550000»|https://example.org/a,«202-555-0104»|call «21.5551234»|her number is «07/12 345678»
mom's number «450-1200»|call «612,345,678»|«555 0104» «555 0199»|«06 39 98 12 34» «06 39 98 12 35»
«9555 0104» «9555 0199»|«612 345 678» «612 345 679»|«98765 43210» «98765 43211»|«09175550104»,«09175550199»
«5550104»/«5550199»|«+44 20 7946 0958» «+44 20 7946 0959»|«713 555 0142» 10235 101 Street|«555-0142» 12500 Elm St
10235 101 Street «713 555 0142»|call «555 1234» 10235 101 Street|«+65 9555 0104» 12 Orchard Rd
«020 7946 0958» 25 stuck|«06 39 98 12 34» 12 personnes|Via Mattei 25 «0544 555010»|Srinagar 190001 «9419555010»
Srinagar 190001 «2455501»|Apt 14 «555 0142»|Apt 204 «0917 555 0104»|in the house «713 555 0142»|room «555 0142»
Houston TX «713 555 0142»|Houston TX «555-0142»|Houston TX «555-1234»|Chennai TN «98765 43210»|NY «2125550142»
MY NO «98765 43210»|HP «9555 0104»|aged 2 4 7 «713 555 0142»|aged 82 «555 0142»|GPS 29.760 -95.369 «555-0142»
TQ 3003 8038 «07700 900123»|〒123-4567 «03-5550-0104»|CEP 01310-100 «11 95550-0104»|just in case «5550142»
for reference «7135550142»|caller id «7135550142»|ticket 4471229 «555-0142»|case: «713-555-0142»
call «555 1234» people trapped|«713 555 1234» Elm St|«555 1234» Elm St|«612 345 678» people trapped
«9555 1234» people trapped|«0412 555 104» Main St|$500 «713 555 0142»|Rs 500 «98765 43210»|Tahir«9419555010»
«713-555-0142» ext 12|«713-555-0142» 24/7|«0917 555 0104» 10am|1.«9876543210» 2.«9876543211»|«555-0142» 3 of us
«5550142» 12 waiting|«713-555-0142»/«713-555-0143»|9/10 «713,555,0142»
«22 55 51 48» people trapped|«+998 91 555 26 39» Elm St|«(022) 75551» Elm St|TX 77028 «07700 900123»|📞 «450-1200»
CALL ME «98765 43210»|account: «09175550104»|«600 1555» «600 1556»|«5555 0047» «5555 0048»
aged 82, «66 55 00 58»|age 7 «+45 66 55 00 58»"""
FORMS = [
    "phone: «5550142»\naddress: 10235 101 Street",
    "contact: «612 345 000»\npeople: 12\nzip: 77028",
    "mine: «555 1200»\npeople: 4",
    "other: «9555 104»\nstreet: Elm",
    "id: 20170830123\nphone_number: «5550000»\nages: 34 36 61 70",
    "case_number: 2017004512\npostal_code: 123-4567\nmobile: «09055500104»",
    "lat: 29.7604321\nlon: -95.3698012\ntel: «713 555 0142»",
]


def listed(spellings):
    return spellings.replace("\n", "|").split("|")


@pytest.mark.parametrize(("spellings", "mask"), [(PHONES, "[phone]"), (EMAILS, "[email]")], ids=["phones", "emails"])
@pytest.mark.parametrize("frame", ["{}", "Trapped, reach me on {}.", "help ({}) now", "请联系{}谢谢", "tel:{}\nthanks"])
def test_contacts_are_masked_in_every_spelling(spellings, mask, frame):
    masked = {spelling: mask_contacts(frame.format(spelling)) for spelling in listed(spellings)}
    assert {spelling: text for spelling, text in masked.items() if text != frame.format(mask)} == {}


@pytest.mark.parametrize("frame", ["{}", "Update: {}.", "as of ({}) now", "details: {}\nname: Ana"])
def test_dates_counts_and_addresses_are_left(frame):
    texts = [frame.format(kept) for kept in listed(KEPT)]
    assert {text: mask_contacts(text) for text in texts if mask_contacts(text) != text} == {}


@pytest.mark.parametrize("marked", listed(MIXED) + FORMS)
def test_what_stands_next_to_a_phone_is_left(marked):
    text, masked = re.sub("[«»]", "", marked), re.sub("«.*?»", "[phone]", marked)
    assert mask_contacts(text) == masked
    assert mask_contacts(one_line(text)) == one_line(masked)


@pytest.mark.parametrize(
    "link", ["https://wa.me/12025550104", "wa.me/12025550104", "https://example.org/?to=ana%40example.org"]
)
def test_links_to_a_person_are_masked(link):
    assert mask_contacts(f"see {link} now") == "see [contact link] now"


def test_has_phone_finds_phones_and_nothing_else():
    assert [phone for phone in listed(PHONES) if not has_phone(phone)] == []
    assert [text for text in [*listed(KEPT), *listed(EMAILS), "", "[phone]"] if has_phone(text)] == []


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789 -.,()+/@aA:$", max_size=30), st.sampled_from(listed(PHONES)), st.text(max_size=20))
def test_no_neighbouring_text_unmasks_a_number(before, phone, after):
    assert phone not in mask_contacts(f"{before} or {phone} now {after}").partition(" or ")[2]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(listed(KEPT)), st.sampled_from(listed(PHONES)), st.sampled_from(listed(KEPT)))
def test_only_the_phone_goes(before, phone, after):
    assert mask_contacts(f"{before}; Ana {phone}; {after}") == f"{before}; Ana [phone]; {after}"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0158٥⑤ -.,(+A\u200b\u20e3\0\1", max_size=30))
def test_has_phone_agrees_with_masking(text):
    assert has_phone(text) == ("[phone]" in mask_contacts(text))


@pytest.mark.parametrize(
    "piece", ["1", "1 ", "12 ", "1,", "123,", "1-", "0  ", "1. ", "a.", "a @ ", "ref 1", "2010 ", "1  - "]
)
def test_a_hostile_post_is_read_quickly(piece):
    started = time.process_time()
    mask_contacts(f"5550142 or {piece * (30_000 // len(piece))}9999x")
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    "text",
    ["Trapped @ St.Marys school", "we are @ walmart.com parking", "Houses 1201 1203 1205 Elm", "rooms 101 102 103 104"]
    + ["Calle 100 1525", "Houston 77028-1234"],
)
def test_places_that_look_like_contacts_stay(text):
    assert mask_contacts(text) == text
