//! The tools, as a model is told of them and as they are carried out.

use base64::Engine;
use pml_feed::Feed;
use pml_gesticon::{Gesticon, Usage};
use pml_schema::xml::Element;
use pml_schema::{Command, Document, MessageItem, PictureFormat, Reader, Reading, Watch};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::schemars::JsonSchema;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::performance::Performer;

/// In pixels. Models scale a larger picture down, and hosts refuse a result of many megabytes.
const PICTURE_WIDTHS: std::ops::RangeInclusive<u32> = 64..=2048;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Say {
    /// Plain text or Markdown, with cues. It needs no escaping.
    text: String,
    /// Ada, Ben, Mei, Rosa and Omar (old), Lily and Sam (children), or a character that has been defined.
    #[serde(default = "ada")]
    character: String,
    /// The text's language, such as de or pt-BR, if it is not the character's own.
    #[serde(default)]
    lang: String,
    /// Whether to cut off what the character is doing. Otherwise this is said after its other speech.
    #[serde(default)]
    interrupt: bool,
    /// Whether to return only when it has been said.
    #[serde(default = "yes")]
    wait: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Perform {
    /// One or more documents.
    pml: String,
    /// Whether to return only when they have played.
    #[serde(default = "yes")]
    wait: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct ListGestures {
    /// Keeps the lines that hold this, such as face, posture or greet.
    #[serde(default)]
    containing: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars", extend("properties" = {}))]
struct Stop {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct TakePicture {
    /// In pixels. The height follows the stage's shape.
    #[serde(default = "usual_width")]
    #[schemars(range(min = *PICTURE_WIDTHS.start(), max = *PICTURE_WIDTHS.end()))]
    width: u32,
}

fn ada() -> String {
    "Ada".into()
}

fn yes() -> bool {
    true
}

fn usual_width() -> u32 {
    768
}

pub(crate) struct Tools {
    performer: Performer,
    feed: Feed,
    list: Vec<Tool>,
}

impl Tools {
    pub fn new(performer: Performer, feed: Feed, cues: &str) -> Self {
        let say = format!("Has a character on the stage speak to the user, with lips, gestures and subtitles. {cues}");
        let list = vec![
            tool::<Say>("say", say, false),
            tool::<Perform>("perform", include_str!("perform.txt"), false),
            tool::<ListGestures>("list_gestures", "Lists the gestures, faces and postures, with their meanings.", true),
            tool::<Stop>("stop", "Stops all that `say` and `perform` have begun, and tells what was heard.", false),
            tool::<TakePicture>("take_picture", "Shows the stage as the user sees it now.", true),
        ];
        Self { performer, feed, list }
    }

    async fn say(&self, say: Say, context: &RequestContext<RoleServer>) -> Result<ContentBlock, String> {
        let text = say.text.replace(|c: char| c.is_control() && c != '\n', " ");
        let speak = Element::new("speak")
            .with("gestures", "auto")
            .with_some("lang", Some(say.lang).filter(|lang| !lang.is_empty()))
            .with_children([Element::new("text").with_text(&text)]);
        let group = Element::new("character").with("refId", say.character).with_children([speak]);
        let mode = if say.interrupt { "replace" } else { "merge" };
        let pml = Element::new("actions").with("mode", mode).with_children([group]).to_line();
        self.perform(Perform { pml, wait: say.wait }, context).await
    }

    async fn perform(&self, perform: Perform, context: &RequestContext<RoleServer>) -> Result<ContentBlock, String> {
        let Perform { pml, wait } = perform;
        let performance = self.performer.begin(move || read(&pml), wait)?;
        let report = tokio::select! {
            report = performance.report(|report| report.is_accepted && !wait) => report,
            () = context.ct.cancelled() => {
                performance.stop();
                return Err("The call was cancelled.".into());
            }
        };
        if report.has_failed {
            return Err(report.lines.join("\n"));
        }
        let state = match (report.has_ended, report.was_stopped) {
            (false, _) => "Started.",
            (true, true) => "Stopped.",
            (true, false) => "Finished.",
        };
        Ok(text(state, report.lines))
    }

    async fn stop(&self, _: Stop) -> ContentBlock {
        let performances = self.performer.stop_all();
        let mut lines = Vec::new();
        for performance in &performances {
            lines.extend(performance.report(|_| false).await.lines);
        }
        text(if performances.is_empty() { "Nothing was playing." } else { "Stopped." }, lines)
    }

    async fn take_picture(&self, TakePicture { width }: TakePicture) -> Result<ContentBlock, String> {
        if !PICTURE_WIDTHS.contains(&width) {
            return Err(format!("width must be from {} to {}", PICTURE_WIDTHS.start(), PICTURE_WIDTHS.end()));
        }
        let feed = self.feed.clone();
        let watch = Watch { picture: Some(PictureFormat::Png), width: Some(width), ..Watch::default() };
        let png =
            tokio::task::spawn_blocking(move || feed.picture(&watch)).await.map_err(|error| error.to_string())??;
        Ok(ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(png), "image/png"))
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("pml-player", env!("CARGO_PKG_VERSION")))
            .with_instructions("Animated 3D characters on the user's screen. Use `say` to speak through one.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.list.clone()))
    }

    /// What a model can mend is the tool's result, and no error of the protocol, which the model would not see.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let given = request.arguments.unwrap_or_default();
        let outcome = match &*request.name {
            "say" => async { self.say(arguments(given)?, &context).await }.await,
            "perform" => async { self.perform(arguments(given)?, &context).await }.await,
            "list_gestures" => arguments(given).map(list_gestures),
            "stop" => async { Ok(self.stop(arguments(given)?).await) }.await,
            "take_picture" => async { self.take_picture(arguments(given)?).await }.await,
            name => return Err(ErrorData::invalid_params(format!("there is no tool `{name}`"), None)),
        };
        let mut result = match outcome {
            Ok(content) => CallToolResult::success(vec![content]),
            Err(reason) => CallToolResult::error(vec![ContentBlock::text(reason)]),
        };
        // Nobody reads the result of a call that was cancelled.
        if !context.ct.is_cancelled() {
            result.content.extend(self.performer.news().into_iter().map(ContentBlock::text));
        }
        Ok(result.into())
    }
}

fn tool<T: JsonSchema + 'static>(name: &'static str, description: impl Into<String>, is_read_only: bool) -> Tool {
    let annotations = ToolAnnotations::new().read_only(is_read_only).destructive(false).open_world(false);
    Tool::new(name, description.into(), JsonObject::new()).with_input_schema::<T>().with_annotations(annotations)
}

fn arguments<T: DeserializeOwned>(mut given: JsonObject) -> Result<T, String> {
    // Some models write null for an argument that they leave out.
    given.retain(|_, value| !value.is_null());
    serde_path_to_error::deserialize(serde_json::Value::Object(given))
        .map_err(|error| format!("Bad arguments: {error}"))
}

fn text(state: &str, mut lines: Vec<String>) -> ContentBlock {
    lines.insert(0, state.into());
    ContentBlock::text(lines.join("\n"))
}

/// No later call could start a document, so each starts at once unless a command in this call starts it.
fn read(pml: &str) -> Vec<Reading> {
    let mut readings = Reader::default().read_text("pml", pml);
    let commands = readings.iter().flat_map(|reading| match &reading.document {
        Some(Document::Message(message)) => &message.items[..],
        _ => &[],
    });
    let started: Vec<String> = commands
        .filter_map(|item| match item {
            MessageItem::Command(Command::Start { document }) => Some(document.clone()),
            _ => None,
        })
        .collect();
    for reading in &mut readings {
        if let Some(Document::Actions(actions)) = &mut reading.document {
            actions.start |= !started.contains(&actions.id);
        }
    }
    readings
}

fn list_gestures(ListGestures { containing }: ListGestures) -> ContentBlock {
    let entries = Gesticon::bundled().entries().iter().filter(|entry| entry.usage != Usage::Viseme);
    let wanted = containing.trim().to_lowercase();
    let lines: Vec<String> = entries
        .map(|it| format!("{} ({}): {} [{}]", it.name, it.usage.name(), it.meaning, it.functions.join(", ")))
        .filter(|line| line.to_lowercase().contains(&wanted))
        .collect();
    text(&format!("{} entries. Write one as the cue [NAME] in `say`, or as a refId in `perform`.", lines.len()), lines)
}
