//! The tools that an agent program gets from us, over MCP.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use dr_agent::{Call, Tool, async_trait};
use serde_json::{Value, json};

use crate::supervisor::{Supervisor, describe};

const REFUSED: &str = "The user refused this.";

/// The call's tools, for a program that cannot ask before it uses one. Each tool asks.
pub(crate) fn asking_first(call: &Call, supervisor: &Arc<Supervisor>) -> Vec<Arc<dyn Tool>> {
    served(call, supervisor, true)
}

/// The call's tools, for a program that does its own asking.
pub(crate) fn already_approved(call: &Call, supervisor: &Arc<Supervisor>) -> Vec<Arc<dyn Tool>> {
    served(call, supervisor, false)
}

/// A tool that writes the call's output file, if it has one.
pub(crate) fn write_output(call: &Call, supervisor: &Arc<Supervisor>) -> Option<Arc<dyn Tool>> {
    let (path, supervisor) = (call.output()?.to_owned(), supervisor.clone());
    Some(Arc::new(WriteOutput { path, supervisor }))
}

fn served(call: &Call, supervisor: &Arc<Supervisor>, asks: bool) -> Vec<Arc<dyn Tool>> {
    let serve = |tool: &Arc<dyn Tool>| -> Arc<dyn Tool> {
        let (tool, supervisor) = (tool.clone(), supervisor.clone());
        Arc::new(Served {
            tool,
            supervisor,
            asks,
        })
    };
    call.tools.iter().map(serve).collect()
}

/// A tool whose results hold no secret.
#[derive(Debug)]
struct Served {
    tool: Arc<dyn Tool>,
    supervisor: Arc<Supervisor>,
    asks: bool,
}

#[async_trait]
impl Tool for Served {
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
        if self.asks && !self.supervisor.allows(self.name(), &detail).await {
            return Err(REFUSED.into());
        }
        let redact = |text: String| {
            self.supervisor
                .context
                .redactor()
                .redact(&text)
                .into_owned()
        };
        self.tool.call(arguments).await.map(redact).map_err(redact)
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
