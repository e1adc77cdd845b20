//! The tools that Codex gets from us. It cannot ask before it uses one, so each tool asks.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use dr_agent::{Call, Tool, async_trait};
use serde_json::{Value, json};

use crate::supervisor::{Supervisor, describe};

const REFUSED: &str = "The user refused this.";

pub(super) fn for_call(call: &Call, supervisor: &Arc<Supervisor>) -> Vec<Arc<dyn Tool>> {
    let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
    for tool in &call.tools {
        let (tool, supervisor) = (tool.clone(), supervisor.clone());
        tools.push(Arc::new(Approved { tool, supervisor }));
    }
    if let Some(path) = call.output() {
        let (path, supervisor) = (path.to_owned(), supervisor.clone());
        tools.push(Arc::new(WriteOutput { path, supervisor }));
    }
    tools
}

#[derive(Debug)]
struct Approved {
    tool: Arc<dyn Tool>,
    supervisor: Arc<Supervisor>,
}

#[async_trait]
impl Tool for Approved {
    fn name(&self) -> &str {
        self.tool.name()
    }

    fn description(&self) -> &str {
        self.tool.description()
    }

    fn parameters(&self) -> Value {
        self.tool.parameters()
    }

    async fn call(&self, arguments: Value) -> Result<String, String> {
        let detail = describe(&arguments);
        if !self.supervisor.allows(self.name(), &detail).await {
            return Err(REFUSED.into());
        }
        self.tool.call(arguments).await
    }
}

/// A writable sandbox would open the whole of the output's folder, where other tasks' data is.
#[derive(Debug)]
struct WriteOutput {
    path: PathBuf,
    supervisor: Arc<Supervisor>,
}

impl WriteOutput {
    /// By renaming, so that a link at the path is replaced and not followed.
    fn write(&self, content: &str) -> io::Result<()> {
        let folder = self.path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |p| fs::File::create_new(p))?;
        file.write_all(content.as_bytes())?;
        file.persist(&self.path)?;
        Ok(())
    }
}

#[async_trait]
impl Tool for WriteOutput {
    fn name(&self) -> &str {
        "write_output"
    }

    fn description(&self) -> &str {
        "Writes your output file, the only file that you may write. Each call replaces it whole."
    }

    fn parameters(&self) -> Value {
        let content = json!({"type": "string", "description": "The whole text of the file"});
        json!({"type": "object", "properties": {"content": content}, "required": ["content"]})
    }

    async fn call(&self, arguments: Value) -> Result<String, String> {
        let content = arguments["content"].as_str();
        let content = content.ok_or("Pass the file's text as the string `content`.")?;
        let path = self.path.display().to_string();
        // Text meant for another file must not replace the output.
        if (arguments["path"].as_str()).is_some_and(|named| !self.path.ends_with(named)) {
            self.supervisor.note_denied(self.name());
            return Err(format!("Your role may write only {path}."));
        }
        if !self.supervisor.allows(self.name(), &path).await {
            return Err(REFUSED.into());
        }
        match self.write(content) {
            Ok(()) => Ok(format!("Wrote {path}.")),
            Err(error) => Err(format!("Could not write {path}: {error}")),
        }
    }
}
