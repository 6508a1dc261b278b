// Package docs holds the manual, and a test that its links resolve.
package docs
