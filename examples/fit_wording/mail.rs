//! The mail that the models are fitted on, each message in the fold of its source.

use std::path::Path;

use anyhow::{Context, Result};
use fastrand::Rng;
use mailroost::message::Kind;
use mailroost::replay::source::Index;
use mailroost::role::Role;

use super::svm::Labels;

/// More letters from one account would teach the model its topic.
const LETTERS_PER_ACCOUNT: usize = 700;

pub struct Real {
    pub source: String,
    pub labels: Labels,
    pub raw: Vec<u8>,
}

pub struct Written {
    /// Its sender's number.
    pub sender: usize,
    pub labels: Labels,
    pub subject: String,
    pub text: String,
}

/// A source's mail, in an mbox file for each kind.
pub fn of_kinds(path: &Path) -> Result<Vec<Real>> {
    let index = Index::of(path)?;
    let labelled = |(folder, raw): (usize, _)| {
        let name = &index.folders[folder].name;
        let kind = Kind::named(name).with_context(|| format!("{name} is no kind"))?;
        // A receipt may be a bill, and a notification anything.
        let need = (kind.is_alert() || kind == Kind::Newsletter).then_some(kind.is_alert());
        Ok(Real {
            source: name_of(path),
            labels: Labels {
                kind: Some(kind),
                need,
                action: None,
                person: Some(false),
                is_typical: true,
            },
            raw,
        })
    };
    index.raw().map(|message| labelled(message?)).collect()
}

/// What people wrote: an account's Sent folder and its lists.
pub fn letters(path: &Path) -> Result<Vec<Real>> {
    let index = Index::of(path)?;
    let is_letter = |folder: usize| {
        index.folders[folder].role == Role::Sent || index.folders[folder].name.starts_with("Lists")
    };
    let mut all = index.raw().collect::<Result<Vec<_>>>()?;
    all.retain(|(folder, _)| is_letter(*folder));
    Rng::with_seed(1).shuffle(&mut all);
    let labels = Labels { person: Some(true), ..Labels::default() };
    Ok(all
        .into_iter()
        .take(LETTERS_PER_ACCOUNT)
        .map(|(_, raw)| Real { source: name_of(path), labels, raw })
        .collect())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The model-written mail that `training/README.md` describes. Some of it gets another sender's footer, so that none decides.
pub fn written() -> Result<Vec<Written>> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("training/wording");
    let (mut all, mut footers, mut random) = (Vec::new(), vec![String::new()], Rng::with_seed(1));
    for file in walkdir::WalkDir::new(directory).min_depth(1).sort_by_file_name() {
        let (path, mut own_footer) = (file?.into_path(), None);
        for (number, line) in (1..).zip(std::fs::read_to_string(&path)?.lines()) {
            let line = line.replace("\\n", "\n");
            match line.split('\t').collect::<Vec<_>>()[..] {
                ["@", _, ref footer @ ..] => {
                    own_footer = Some(footers.len());
                    footers.push(footer.concat());
                }
                [need, kind, subject, text] => {
                    let kind = Kind::named(kind).with_context(|| {
                        format!("{}:{number}: {kind} is no kind", path.display())
                    })?;
                    let is_needed = need != "routine";
                    let labels = Labels {
                        kind: Some(kind),
                        need: Some(is_needed),
                        action: is_needed.then_some(need == "do"),
                        person: Some(kind == Kind::Personal),
                        is_typical: own_footer.is_none(),
                    };
                    let footer = if random.u8(..4) == 0 {
                        random.usize(footers.len().saturating_sub(150)..footers.len())
                    } else {
                        own_footer.unwrap_or(0)
                    };
                    let text = format!("{text}\n{}", footers[footer]);
                    all.push(Written {
                        sender: own_footer.unwrap_or(number),
                        labels,
                        subject: subject.into(),
                        text,
                    });
                }
                _ => anyhow::bail!("{}:{number} is no message", path.display()),
            }
        }
    }
    Ok(all)
}

/// A post as a letter to the owner alone, with the header lines that a forwarder has `added`.
pub fn as_letter(post: &[u8], added: &str) -> Vec<u8> {
    const OF_LISTS: [&str; 11] = [
        "list-",
        "x-mailing-list",
        "mailing-list",
        "x-beenthere",
        "x-mailman",
        "precedence",
        "sender",
        "errors-to",
        "archived-at",
        "to:",
        "cc:",
    ];
    let (mut letter, mut is_kept, mut in_body) =
        (format!("{added}To: owner@example.org\n").into_bytes(), true, false);
    for line in post.split_inclusive(|&byte| byte == b'\n') {
        in_body |= line.trim_ascii().is_empty();
        if !line[0].is_ascii_whitespace() {
            is_kept =
                !OF_LISTS.iter().any(|name| line.to_ascii_lowercase().starts_with(name.as_bytes()));
        }
        if in_body || is_kept {
            letter.extend(line);
        }
    }
    letter
}
