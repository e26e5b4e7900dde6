// The page of closim serve.
import { render } from "preact";
import "../page/page.css";
import { App } from "./app";
import { keepFocusWithin } from "./focus";
import { type Failure, request } from "./server";
import { Workspace, WorkspaceContext } from "./workspace";

const root = document.getElementById("app") ?? document.body;
keepFocusWithin(root);
request("open", {}).then(
  (opening) =>
    render(
      <WorkspaceContext.Provider value={new Workspace(opening)}>
        <App />
      </WorkspaceContext.Provider>,
      root,
    ),
  (failure: Failure) => render(<p class="status failure">{failure.message}</p>, root),
);
