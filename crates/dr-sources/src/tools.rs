//! The tools through which agents read the texts that their quotes are checked against.

mod arguments;
mod fetch;
mod passages;
mod search;

use std::sync::Arc;

use dr_agent::Tool;

use crate::resolver::Resolver;

pub(crate) fn all(resolver: &Arc<Resolver>) -> Vec<Arc<dyn Tool>> {
    let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
    if let Some(search) = search::Search::new(resolver) {
        tools.push(Arc::new(search));
    }
    tools.push(Arc::new(fetch::Fetch(resolver.clone())));
    tools
}
