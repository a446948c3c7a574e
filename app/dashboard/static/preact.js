export * from "./vendor/htm-preact.standalone.module.js";
