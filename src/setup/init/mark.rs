//! The choice of a mark for important mail that the owner's client shows.

use std::io::IsTerminal;

use anyhow::Result;
use clap::ValueEnum;

use crate::prompt;

#[derive(Clone, Copy, ValueEnum)]
pub enum Mark {
    /// A star or flag, which every client shows
    Flag,
    /// Thunderbird's red tag "Important"
    Thunderbird,
    /// The keyword $Important, which few clients show
    Keyword,
    /// No mark
    None,
}

impl Mark {
    pub fn given_or_asked(given: Option<Self>) -> Result<Self> {
        if given.is_some() || !std::io::stdin().is_terminal() {
            return Ok(given.unwrap_or(Self::Keyword));
        }
        eprintln!("How should important mail be marked?");
        let choices = Self::value_variants().iter().filter_map(Self::to_possible_value);
        for choice in choices {
            eprintln!("  {:<12} {}", choice.get_name(), choice.get_help().unwrap_or_default());
        }
        loop {
            match &*prompt::line("Mark [keyword]:")? {
                "" => return Ok(Self::Keyword),
                answer => match Self::from_str(answer, true) {
                    Ok(mark) => return Ok(mark),
                    Err(_) => eprintln!("Type one of the words on the left."),
                },
            }
        }
    }

    pub fn flag(self) -> &'static str {
        match self {
            Self::Flag => "\\Flagged",
            Self::Thunderbird => "$label1",
            Self::Keyword => "$Important",
            Self::None => "",
        }
    }
}
