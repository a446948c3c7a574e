// @generated. Written by omni-memory: `bind opencode` replaces this file, and `unbind` removes it.
// OpenCode has no command hooks, so this passes its events to `omni-memory hook opencode`.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";

const EDITS = ["edit", "multiedit", "write", "patch", "apply_patch"];
const WATCHED = ["read", "bash", ...EDITS];
const DATA = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");

export const OmniMemory = async ({ directory }) => {
  const briefed = new Set();
  const parents = new Map();

  // Synchronous, because `opencode run` exits without waiting for the handlers of its last events.
  const fire = (event, session, fields = {}) => {
    const parent = parents.get(session);
    const payload = {
      hook_event_name: event,
      session_id: parent ?? session,
      agent_id: parent && session,
      cwd: directory,
      transcript_path: join(DATA, "opencode", "opencode.db"),
      ...fields,
    };
    const options = { cwd: directory, input: JSON.stringify(payload), encoding: "utf8", timeout: 5000 };
    const { stdout } = spawnSync("omni-memory", ["hook", "opencode"], options);
    return stdout?.endsWith("}\n") || stdout?.endsWith("}\r\n") ? JSON.parse(stdout).hookSpecificOutput : {};
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const isSubagent = parents.has(sessionID);
      const answers = [];
      if (!briefed.has(sessionID)) {
        briefed.add(sessionID);
        answers.push(fire(isSubagent ? "SubagentStart" : "SessionStart", sessionID));
      }
      if (!isSubagent) {
        const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
        answers.push(fire("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") }));
      }
      for (const { additionalContext: text } of answers) {
        const id = `prt_${randomUUID().replaceAll("-", "")}`;
        if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!EDITS.includes(tool)) return;
      const answer = fire("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!WATCHED.includes(tool)) return;
      const event = result.metadata?.exit ? "PostToolUseFailure" : "PostToolUse";
      const fields = { tool_name: tool, tool_input: args, tool_response: result.output };
      const text = fire(event, sessionID, fields).additionalContext;
      if (text) result.output += `\n\n${text}`;
    },

    event: async ({ event: { type, properties } }) => {
      const session = properties?.sessionID;
      if (type === "session.created" && properties.info?.parentID) {
        parents.set(properties.info.id, properties.info.parentID);
      } else if (type === "session.idle" && !parents.has(session)) {
        fire("Stop", session);
      } else if (type === "session.compacted" && !parents.has(session)) {
        fire("PreCompact", session);
      }
    },

    dispose: async () => {
      for (const session of briefed) if (!parents.has(session)) fire("SessionEnd", session);
    },
  };
};
