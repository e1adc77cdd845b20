//! Who reviews.

use dr_agent::{Dispatcher, Role};
use dr_findings::Layer;

use crate::PeerReview;

pub(super) struct Reviewer {
    pub(super) role: Role,
    pub(super) model: Option<String>,
    pub(super) peer: Option<PeerReview>,
}

impl Reviewer {
    /// The peer, if there is one, and the reviewers of layer 3 that suit the runtime.
    pub(super) fn all(dispatcher: &Dispatcher, peer: &PeerReview) -> Vec<Self> {
        let roles: &[Role] = match dispatcher.runtime().capabilities().prefers_single_review {
            true => &[Role::Single],
            false => &[Role::Reviewer, Role::Tester, Role::Security],
        };
        let peer = peer.mode.map(|_| Self {
            role: Role::Peer,
            model: peer.model(dispatcher),
            peer: Some(peer.clone()),
        });
        let others = roles.iter().map(|&role| Self {
            role,
            model: dispatcher.models().get(role).map(str::to_owned),
            peer: None,
        });
        peer.into_iter().chain(others).collect()
    }

    pub(super) fn layer(&self) -> Layer {
        match self.peer {
            Some(_) => Layer::PeerReview,
            None => Layer::Dispatch,
        }
    }
}
