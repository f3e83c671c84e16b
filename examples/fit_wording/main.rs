//! Fits the shipped models of wording and of authors, and measures them on each source with a fit that leaves it out.

mod author;
#[path = "../common/cipher.rs"]
mod cipher;
#[path = "../common/logistic.rs"]
mod logistic;
mod mail;
#[allow(dead_code)]
#[path = "../../benches/owners/post.rs"]
mod post;
mod svm;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use mailroost::fitted::Fitted;
use mailroost::learn::Models;
use mailroost::message::wording::WordingModel;
use mailroost::message::{Identity, Kind, Message, Readers};

use self::mail::{Real, Written};
use self::post::{Group, Household};
use self::svm::{Case, Labels};

/// What forwarders add to a letter.
const STAMPS: [(&str, &str); 3] = [
    ("letters", ""),
    ("letters with Feedback-ID", "Feedback-ID: i1234:provider\n"),
    (
        "letters by an alias",
        "List-Unsubscribe: <https://alias.example/off>\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\nPrecedence: bulk\n",
    ),
];

#[derive(Parser)]
struct Arguments {
    /// Write the models that are fitted on everything to this directory: src/message.
    #[arg(long)]
    write: Option<PathBuf>,
    /// List each message that is judged wrongly.
    #[arg(long)]
    errors: bool,
    /// Directories that each hold one source's mail, in an mbox file for each kind.
    #[arg(long, num_args = 1.., required = true)]
    kinds: Vec<PathBuf>,
    /// Accounts whose Sent folder and lists hold people's letters.
    #[arg(long, num_args = 1.., required = true)]
    letters: Vec<PathBuf>,
}

/// Each figure's part and whole.
#[derive(Default)]
struct Shares(BTreeMap<String, [usize; 2]>, bool);

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (folds, written) = (arguments.kinds.len(), mail::written()?);
    let mut real = Vec::new();
    let sources = arguments
        .kinds
        .iter()
        .map(|it| mail::of_kinds(it))
        .chain(arguments.letters.iter().map(|it| mail::letters(it)));
    for (at, mail) in sources.enumerate() {
        real.extend(mail?.into_iter().map(|it| (at % folds, it)));
    }
    let of_real = real.iter().map(|(fold, it)| {
        let message = Message::parse(&it.raw, Identity(0), 0);
        (*fold, Case::new(it.labels, &message.subject, message.worded_text()))
    });
    let of_written =
        written.iter().map(|it| (it.sender % folds, Case::new(it.labels, &it.subject, &it.text)));
    // What cannot be read is not routine, so unknown words must speak for need.
    let unreadable =
        written.iter().filter(|it| it.text.is_ascii()).step_by(8).zip((1..=12).cycle()).map(
            |(it, places)| {
                let [subject, text] =
                    [&it.subject, &it.text].map(|text| cipher::shifted(text, places));
                (
                    it.sender % folds,
                    Case::new(Labels { need: Some(true), ..Labels::default() }, &subject, &text),
                )
            },
        );
    let cases = Vec::from_iter(of_real.chain(of_written).chain(unreadable));
    let fit_without = |left_out| {
        svm::fit(&Vec::from_iter(cases.iter().filter(|it| it.0 != left_out).map(|it| &it.1)))
    };
    let models = std::thread::scope(|scope| {
        let fits = Vec::from_iter((0..=folds).map(|fold| scope.spawn(move || fit_without(fold))));
        Vec::from_iter(fits.into_iter().map(|it| it.join().unwrap()))
    });
    let author = fit_author(&models, &real, &written);
    let mut shares = Shares(BTreeMap::new(), arguments.errors);
    for (fold, it) in &real {
        shares.add_real(Readers { wording: WordingModel(&models[*fold]), author: &author }, it);
    }
    for it in &written {
        let need = WordingModel(&models[it.sender % folds]).scores(&it.subject, &it.text).need;
        shares.0.entry("written mail: need read rightly".into()).or_default()[0] +=
            usize::from(it.labels.need == Some(need > 0.0));
        shares.0.entry("written mail: need read rightly".into()).or_default()[1] += 1;
    }
    for (name, [part, whole]) in shares.0 {
        println!("{name:<52}{part:>6} of {whole:<6}{:>6.1}%", 100.0 * part as f64 / whole as f64);
    }
    if let Some(directory) = arguments.write {
        std::fs::write(directory.join("wording/weights.bin"), &models[folds])?;
        std::fs::write(directory.join("author.json"), logistic::json(&author))?;
    }
    Ok(())
}

/// The last of `models` leaves no fold out.
fn fit_author(models: &[Vec<u8>], real: &[(usize, Real)], written: &[Written]) -> Fitted {
    let (mut headed, mut bare, folds) =
        ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()], models.len() - 1);
    let mut add = |fold: usize, by_person: bool, raw: &[u8]| {
        let readers = Readers { wording: WordingModel(&models[fold]), ..Readers::shipped() };
        headed[usize::from(by_person)].push(Message::parse_with(readers, raw, Identity(0), 0).1);
    };
    for (fold, it) in real {
        match it.labels.person {
            Some(true) => add(*fold, true, &mail::as_letter(&it.raw, "")),
            _ => add(*fold, false, &it.raw),
        }
    }
    for household in Household::all("tuning") {
        let coming = household.post(0, 1, |text| text).coming;
        let once = BTreeMap::from_iter(
            coming.iter().filter(|it| it.group != Group::Spam).map(|it| (it.form, it)),
        );
        once.values().for_each(|it| add(folds, it.is_by_person(), it.raw.as_bytes()));
    }
    for it in written {
        let scores = WordingModel(&models[it.sender % folds]).scores(&it.subject, &it.text);
        bare[usize::from(it.labels.person == Some(true))].push(scores.person);
    }
    author::fit(&headed, &bare)
}

impl Shares {
    fn add_real(&mut self, readers: Readers, real: &Real) {
        let read = |raw: &[u8]| Message::parse_with(readers, raw, Identity(0), 0).0;
        let is_routine = |it: &Message| {
            it.kind.is_mailing()
                && Models::default().estimate(it, 0).needs.routine.concern.is_none()
        };
        let message = read(&real.raw);
        match real.labels.kind {
            Some(truth) => {
                self.add("kinds: right", true, message.kind == truth, &message);
                self.add(
                    &format!("kinds: right in {}", real.source),
                    message.kind == truth,
                    message.kind == truth,
                    &message,
                );
                self.add(
                    if truth.is_alert() { "kinds: alerts found" } else { "kinds: false alerts" },
                    truth.is_alert(),
                    message.kind.is_alert(),
                    &message,
                );
                self.add(
                    "machine mail: taken for a person's",
                    false,
                    message.kind == Kind::Personal,
                    &message,
                );
                self.add(
                    &format!("routine at first sight: {}", truth.name()),
                    !truth.is_alert(),
                    is_routine(&message),
                    &message,
                );
            }
            None if message.list_id.is_some() => {
                self.add(
                    "posts: taken for a machine's",
                    false,
                    message.kind != Kind::Discussion,
                    &message,
                );
                for (name, stamp) in STAMPS {
                    let letter = read(&mail::as_letter(&real.raw, stamp));
                    self.add(
                        &format!("{name}: taken for a machine's"),
                        false,
                        letter.is_automatic(),
                        &letter,
                    );
                    self.add(
                        &format!("{name}: taken for routine"),
                        false,
                        is_routine(&letter),
                        &letter,
                    );
                }
            }
            None => {}
        }
    }

    fn add(&mut self, name: &str, should_hold: bool, holds: bool, message: &Message) {
        let [part, whole] = self.0.entry(name.into()).or_default();
        (*part, *whole) = (*part + usize::from(holds), *whole + 1);
        if self.1 && holds != should_hold {
            println!(
                "{name}: {} {:?} from {}: {:?}",
                message.kind.name(),
                message.subject,
                message.from.email,
                message.reading
            );
        }
    }
}
