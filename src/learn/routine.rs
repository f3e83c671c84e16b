//! Whether a message is known to be routine: one fitted judgement. `examples/fit_routine` fits it.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::math::sigmoid;
use super::usual::Likeness;
use crate::fitted::Fitted;
use crate::message::{Kind, Message};

/// Mail is routine if the chance that it needs its owner is less. On the tuning households that hides about 1% of what does.
const LIMIT: f32 = 0.055;

/// In log-odds. The model of authors was fitted on as many machines as people, but nearly all who post are people.
const POSTERS_ARE_PEOPLE: f32 = 1.5;

static SHIPPED: LazyLock<Arc<Fitted>> =
    LazyLock::new(|| Arc::new(Fitted::shipped(include_str!("routine.json"))));

/// What speaks most against a message being routine. Stored by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Concern {
    Wording,
    MayBePersonal,
    Unusual,
    LikeWanted,
    LeftByFilter,
    Priority,
}

struct Facts<'a> {
    message: &'a Message,
    likeness: &'a Likeness,
    /// Its priority, in log-odds above the account's average.
    priority: f32,
}

type Cue = (&'static str, Concern, fn(&Facts) -> f32);

const CUES: [Cue; 15] = [
    ("bias", Concern::Wording, |_| 1.0),
    ("wording", Concern::Wording, |it| it.message.reading.need),
    ("list headers", Concern::Wording, |it| it.message.signals.listed.into()),
    ("generated", Concern::Wording, |it| it.message.signals.generated.into()),
    ("newsletter", Concern::Wording, |it| (it.message.kind == Kind::Newsletter).into()),
    ("usual need", Concern::Wording, |it| it.likeness.usual_need),
    ("like found", Concern::Wording, |it| it.likeness.found),
    ("like ignored", Concern::Wording, |it| it.likeness.ignored),
    ("like dragged", Concern::Wording, |it| it.likeness.dragged),
    ("like wanted", Concern::LikeWanted, |it| it.likeness.wanted),
    ("swapped", Concern::Unusual, |it| it.likeness.swapped),
    ("added", Concern::Unusual, |it| it.likeness.added),
    ("greater need", Concern::Unusual, |it| it.likeness.greater_need),
    ("left by filter", Concern::LeftByFilter, |it| it.likeness.left_by_filter.into()),
    ("priority", Concern::Priority, |it| it.priority),
];

#[derive(Clone, Debug, Default)]
pub struct Routineness {
    /// The chance that it needs its owner.
    pub need: f32,
    /// Nothing if it is routine.
    pub concern: Option<Concern>,
    /// What the judgement went by, for fitting it.
    pub cues: [f32; CUES.len()],
}

pub struct RoutineJudge(pub Arc<Fitted>);

impl Default for RoutineJudge {
    fn default() -> Self {
        Self(Arc::clone(&SHIPPED))
    }
}

impl RoutineJudge {
    pub fn cue_names() -> [&'static str; CUES.len()] {
        CUES.map(|(name, ..)| name)
    }

    pub(super) fn judge(
        &self,
        message: &Message,
        likeness: &Likeness,
        priority: f32,
    ) -> Routineness {
        let facts = Facts { message, likeness, priority };
        let cues = CUES.map(|(.., read)| read(&facts));
        let is_post = message.kind == Kind::Discussion
            || (message.kind != Kind::Personal && message.labels.has("list-post"));
        let by_person = match message.kind {
            // The owner's filter has singled it out, whoever wrote it.
            _ if is_post && likeness.left_by_filter => 0.0,
            Kind::Discussion => sigmoid(message.reading.person + POSTERS_ARE_PEOPLE),
            _ => sigmoid(message.reading.person),
        };
        let from_machine = (1.0 - by_person) * sigmoid(self.0.log_odds(&cues));
        // A person's letter needs its reader, and their post does not.
        let from_person = if is_post { 0.0 } else { by_person };
        let weightiest = || {
            let terms = self.0.terms(&cues).zip(CUES).skip(1).filter(|(term, _)| *term > 1.0);
            terms
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(Concern::Wording, |(_, (_, concern, _))| concern)
        };
        let need = from_machine + from_person;
        let concern = (need >= LIMIT).then(|| {
            if from_person > from_machine { Concern::MayBePersonal } else { weightiest() }
        });
        Routineness { need, concern, cues }
    }
}

#[cfg(test)]
#[test]
fn the_shipped_weights_were_fitted_on_todays_cues() {
    assert_eq!(SHIPPED.names(), RoutineJudge::cue_names());
}
