function r(e,o){throw new Error("Voice mode is not built yet.")}export{r as createVoice};
