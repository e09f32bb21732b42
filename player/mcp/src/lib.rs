//! A Model Context Protocol server on standard input and output, through which a language model directs the stage.

mod input;
mod performance;
mod tools;

use pml_console::{Context, Result};
use pml_encoder::Origin;
use pml_feed::Feed;
use pml_runtime::Hub;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::performance::Performer;
use crate::tools::Tools;

/// Returns when the input has ended. `cues` is the paragraph that teaches a model what it may write in a speech.
pub fn serve(hub: Hub, feed: Feed, origin: Origin, cues: &str) -> Result<()> {
    const CANNOT_SERVE: &str = "cannot serve MCP";
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().context(CANNOT_SERVE)?;
    let tools = Tools::new(Performer::new(hub, origin), feed, cues);
    let transport = (input::standard_input()?, tokio::io::stdout());
    let outcome = runtime.block_on(async {
        match tools.serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).context(CANNOT_SERVE),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context(CANNOT_SERVE),
        }
    });
    // A picture may still be waited for.
    runtime.shutdown_background();
    outcome
}
