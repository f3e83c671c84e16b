//! Sample mail. The Message-ID is how the tests find a message again.

pub fn letter(id: &str, from: &str, subject: &str, headers: &str, body: &str) -> String {
    format!(
        "Message-ID: <{id}@example.org>\r\nDate: Mon, 4 Jan 2027 09:00:00 +0000\r\nFrom: {from}\r\n\
         To: owner@example.org\r\nSubject: {subject}\r\n{headers}\r\n{body}\r\n"
    )
}

pub fn id(mail: &str) -> &str {
    let (_, rest) = mail.split_once("Message-ID: <").expect("test mail has a Message-ID");
    rest.split_once('@').unwrap().0
}

pub fn with_results(results: &str, mail: &str) -> String {
    format!("Authentication-Results: mx.example.org; {results}\r\n{mail}")
}

/// Without this, test mail comes from the owner's own machine.
pub fn from_the_internet(mail: &str) -> String {
    format!(
        "Received: from out.example.net (out.example.net [203.0.113.7]) by mx.example.org with ESMTPS\r\n{mail}"
    )
}

pub fn genuine(mail: String) -> String {
    with_results("dmarc=pass", &mail)
}

pub fn news(issue: usize) -> String {
    let body =
        format!("This week in the garden: {}. Unsubscribe at any time.", prose(GARDEN, issue));
    letter(
        &format!("news-{issue}"),
        "Garden Weekly <letter@garden.example>",
        &format!("Garden Weekly, issue {issue}"),
        "",
        &body,
    )
}

pub fn receipt(number: usize) -> String {
    let body = format!("Thank you for your order. {}", prose(SHOP, number));
    letter(
        &format!("receipt-{number}"),
        "orders@shop.example",
        &format!("Your order {number}"),
        "",
        &body,
    )
}

/// From one address that also sends `shop_code`.
pub fn advert(number: usize) -> String {
    let body = format!(
        "Save {number}% in our winter sale. Shop the new collection today: {}",
        prose(GARDEN, number)
    );
    let headers = "List-Unsubscribe: <https://outfitter.example/leave>\r\n";
    letter(
        &format!("advert-{number}"),
        "no-reply@outfitter.example",
        &format!("Sale: {number}% off"),
        headers,
        &body,
    )
}

pub fn shop_code(number: usize) -> String {
    let body = format!("Your sign-in code is 48{number:04}. It expires in ten minutes.");
    letter(&format!("code-{number}"), "no-reply@outfitter.example", "Your sign-in code", "", &body)
}

/// In a language that the model of kinds has never seen.
pub fn backup_report(number: usize, succeeded: bool) -> String {
    let (id, outcome) = (format!("backup-{number}"), if succeeded { "llwyddo" } else { "methu" });
    let body = format!("Mae'r copi wrth gefn nosol wedi {outcome}. Ffeiliau: {number}.");
    letter(
        &id,
        "root@nas.example",
        &format!("Copi wrth gefn wedi {outcome}"),
        "Auto-Submitted: auto-generated\r\n",
        &body,
    )
}

pub fn list(name: &str, number: usize) -> String {
    let headers = format!("List-Id: <{name}.lists.example>\r\nPrecedence: list\r\n");
    let from = format!("member{}@host{}.example", number % 17, number % 5);
    letter(
        &format!("{name}-{number}"),
        &from,
        &prose(TALK, number)[..30],
        &headers,
        &prose(TALK, number + 1),
    )
}

pub fn personal(number: usize) -> String {
    let from = format!("friend{}@home{}.example", number % 7, number % 3);
    letter(
        &format!("personal-{number}"),
        &from,
        &prose(TALK, number + 5000)[..24],
        "",
        &format!(
            "Hi! I was just thinking of you. {}. See you soon, I hope.",
            prose(TALK, number + 9000)
        ),
    )
}

pub fn from_boss(number: usize) -> String {
    letter(
        &format!("boss-{number}"),
        "boss@work.example",
        &format!("Question {number}"),
        "",
        &format!(
            "Hi, can you look at this for me? I would like to know what you think. {}",
            prose(TALK, number)
        ),
    )
}

pub fn spam(number: usize) -> String {
    let from = format!("offer{number}@deals{}.example", number % 23);
    letter(
        &format!("spam-{number}"),
        &from,
        &prose(PITCH, number)[..30].to_uppercase(),
        "",
        &prose(PITCH, number + 1),
    )
}

const GARDEN: &str =
    "tomatoes compost pruning seedlings frost roses mulch harvest beans orchard soil watering";
const SHOP: &str =
    "parcel invoice total shipping warehouse tracking payment refund basket delivery item tax";
const TALK: &str = "meeting dinner weekend patch review holiday photos question idea tomorrow thanks project train book film";
const PITCH: &str = "winner prize cash lottery cheap pills casino bonus urgent million claim free guaranteed crypto";

fn prose(vocabulary: &str, seed: usize) -> String {
    let words: Vec<_> = vocabulary.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(seed as u64);
    (0..25).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ")
}
